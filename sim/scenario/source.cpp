#include "sim/scenario/source.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <utility>

#include "sim/input/scalars.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {
namespace {

bool holds_a_list(const std::string& key) {
  static const std::set<std::string> keys{"exchanges",  "queues",    "bindings", "policies", "parameters",
                                          "publishers", "consumers", "classes",  "faults",   "downstreams"};
  return keys.contains(key);
}

/// What a path may call an item of a list.
std::vector<std::string> names_of(const Node& item) {
  const std::string name = item.text_of("name", item.text_of("kind"));
  return {name, qualified_name(item.text_of("vhost", "/"), name)};
}

const Node* find_named(const Node& list, const std::string& name, const Location& where,
                       std::vector<std::string>& seen) {
  // The name with its vhost is exact, so it goes first.
  for (const std::size_t form : {1U, 0U}) {
    const Node* found = nullptr;
    for (const Node& item : list.items) {
      seen.push_back(names_of(item)[form]);
      if (seen.back() == name && std::exchange(found, &item) != nullptr) {
        throw InputError(where, fmt::format("several {} are called '{}'; give the vhost or the index, as in {}[0]",
                                            list.key, name, list.key));
      }
    }
    if (found != nullptr) {
      return found;
    }
  }
  return nullptr;
}

}  // namespace

Source::Source(Node document, std::filesystem::path directory, std::string default_name)
    : document_(std::move(document)), directory_(std::move(directory)), default_name_(std::move(default_name)) {
  if (document_.kind != Node::Kind::map) {
    throw document_.error("a scenario is a mapping with keys such as queues, publishers and consumers");
  }
  if (looks_like_definitions(document_) &&
      (document_.find("rabbit_version") != nullptr || document_.find("vhosts") != nullptr)) {
    throw document_.error("this is a definitions file, not a scenario. `brokersim init FILE` writes a scenario for it");
  }
  load_definitions();
  load_attachments();
}

Source Source::from_file(const std::filesystem::path& path) {
  return {read_document(path), path.parent_path(), path.stem().string()};
}

void Source::load_definitions() {
  definitions_.reset();
  if (const Node* name = document_.find("definitions")) {
    if (std::error_code error; !std::filesystem::exists(directory_ / read_text(*name), error)) {
      throw name->error("definitions: there is no file " + definitions_path().string());
    }
    definitions_ = std::make_shared<const Node>(read_definitions(definitions_path()));
  }
}

void Source::load_attachments() {
  const auto inside = [](const Node* parent, std::string_view key) {
    return parent != nullptr ? parent->find(key) : nullptr;
  };
  attach(inside(document_.find("broker"), "profile"));
  for (const Node* clients : {document_.find("publishers"), document_.find("consumers")}) {
    for (std::size_t index = 0; clients != nullptr && index < clients->items.size(); ++index) {
      attach(clients->items[index].find("spring_config"));
      attach(inside(clients->items[index].find("rate"), "file"));
    }
  }
}

void Source::attach(const Node* name) {
  if (name == nullptr || attachments_.contains(read_text(*name))) {
    return;
  }
  try {
    attachments_.emplace(name->text, std::make_shared<const std::string>(read_file(directory_ / name->text)));
  } catch (const InputError& error) {
    throw name->error(name->key + ": " + error.what());
  }
}

std::vector<std::filesystem::path> Source::inputs() const {
  std::vector<std::filesystem::path> paths;
  if (definitions_) {
    paths.push_back(definitions_path());
  }
  for (const auto& [name, text] : attachments_) {
    paths.push_back(directory_ / name);
  }
  return paths;
}

Node& Source::item_of(Node& list, const std::string& name, const Location& where) const {
  std::vector<std::string> seen;
  if (const Node* own = find_named(list, name, where, seen)) {
    return list.items[static_cast<std::size_t>(own - list.items.data())];
  }
  const Node* imports = definitions_ ? definitions_->find(list.key) : nullptr;
  if (const Node* imported = imports != nullptr ? find_named(*imports, name, where, seen) : nullptr) {
    return list.items.emplace_back(override_for(*imported));
  }
  std::size_t index = 0;
  const char* end = name.data() + name.size();
  if (!name.empty() && std::from_chars(name.data(), end, index).ptr == end && index < list.items.size()) {
    return list.items[index];
  }
  std::sort(seen.begin(), seen.end());
  seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
  throw InputError(where, fmt::format("there is no '{}' in {}. {}", name, list.key, suggest_part(name, seen)));
}

void Source::set(const Path& path, Node value) {
  const Location where = value.where;
  Node* parent = nullptr;
  Node* node = &document_;
  for (const std::string& part : path) {
    parent = node;
    if (parent->kind == Node::Kind::list || (parent->kind == Node::Kind::null && holds_a_list(parent->key))) {
      parent->kind = Node::Kind::list;
      node = &item_of(*parent, part, where);
      // So that the override of an imported object can change one argument and keep the rest.
      if (parent->key != "classes" && definitions_) {
        inherit_settings(*node, definitions_->find(parent->key));
      }
      continue;
    }
    // A constant makes way for a distribution.
    parent->kind = Node::Kind::map;
    node = parent->find(part);
    if (node == nullptr) {
      node = &parent->items.emplace_back(Node{.key = part, .where = where});
    }
  }
  if (value.kind == Node::Kind::null && parent != nullptr) {
    parent->items.erase(parent->items.begin() + (node - parent->items.data()));
  } else {
    value.key = node->key;
    *node = std::move(value);
  }
  if (path.front() == "definitions") {
    load_definitions();
  }
  load_attachments();
}

void Source::assign(const std::string& assignment, const std::string& origin) {
  const std::string label = origin + " " + assignment;
  const Location where{std::make_shared<const std::string>(label)};
  std::size_t equals = assignment.find_first_of("=[");
  while (equals != std::string::npos && assignment[equals] == '[') {
    equals = assignment.find_first_of("=[", assignment.find(']', equals));
  }
  if (equals == std::string::npos) {
    throw InputError(where, "expected PATH=VALUE");
  }
  const std::string text = assignment.substr(equals + 1);
  // In YAML these would be a comment, an alias and nothing at all.
  const bool is_literal = text.empty() || text.starts_with('#') || text.starts_with('*');
  set(parse_path(assignment.substr(0, equals), where),
      is_literal ? Node{.kind = Node::Kind::scalar, .quoted = true, .text = text, .where = where}
                 : parse_yaml(text, label, false));
}

}  // namespace brokersim
