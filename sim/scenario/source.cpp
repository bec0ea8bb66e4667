#include "sim/scenario/source.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <set>
#include <utility>

#include "core/support/pattern.hpp"
#include "sim/formats/input/safe_text.hpp"
#include "sim/formats/input/scalars.hpp"
#include "sim/formats/input/syntax_hints.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/presets/spring_files.hpp"
#include "sim/scenario/rabbitmq_conf.hpp"
#include "sim/scenario/schema.hpp"
#include "sim/scenario/secrets.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {
namespace {

constexpr const char* not_a_scenario =
    "this is a definitions file, not a scenario. `brokersim init FILE` writes a scenario for it";

bool holds_a_list(const std::string& key) {
  static const std::set<std::string> keys{"exchanges", "queues",  "bindings", "policies",    "parameters", "publishers",
                                          "consumers", "classes", "faults",   "downstreams", "programs",   "changes"};
  return keys.contains(key);
}

/// The names by which a path may refer to an item of a list.
std::vector<std::string> names_of(const DocumentNode& item) {
  const std::string name = item.text_of("name", item.text_of("kind"));
  return {name, qualified_name(item.text_of("vhost", "/"), name)};
}

const DocumentNode* find_named(const DocumentNode& list, const std::string& name, const Location& where,
                               std::vector<std::string>& seen) {
  // The name with its vhost is exact, so it goes first.
  for (const std::size_t form : {1U, 0U}) {
    const DocumentNode* found = nullptr;
    for (const DocumentNode& item : list.items) {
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

/// The values that name a file, except `definitions`.
std::vector<DocumentNode*> file_names_in(DocumentNode& document) {
  const auto inside = [](DocumentNode* parent, std::string_view key) {
    return parent != nullptr ? parent->find(key) : nullptr;
  };
  std::vector<DocumentNode*> names{inside(document.find("broker"), "profile"),
                                   inside(document.find("broker"), "config")};
  for (DocumentNode* clients : {document.find("publishers"), document.find("consumers")}) {
    for (std::size_t index = 0; clients != nullptr && index < clients->items.size(); ++index) {
      names.push_back(clients->items[index].find("spring_config"));
      names.push_back(inside(clients->items[index].find("rate"), "file"));
    }
  }
  std::erase(names, nullptr);
  return names;
}

/// Checks the path of a removal that finds nothing, because it leaves no key behind that reading could refuse.
void check_key_path(const Path& path, const Location& where) {
  Scenario example;
  Keys keys = keys_of(example);
  for (std::size_t index = 0; index < path.size(); ++index) {
    check_key_names({.kind = DocumentNode::Kind::map, .items = {{.key = path[index], .where = where}}}, keys);
    const Key key = *std::find_if(keys.begin(), keys.end(), [&](const Key& each) { return each.name == path[index]; });
    // A class also takes the keys that it overrides.
    if (!key.children || key.name == "classes") {
      return;
    }
    keys = key.children();
    index += key.type == "list" ? 1 : 0;
  }
}

DocumentNode read_attachment(const std::filesystem::path& directory, const DocumentNode& name) {
  if (name.key == "config") {
    return read_rabbitmq_conf(directory, name.text);
  }
  if (name.key != "spring_config") {
    return {.kind = DocumentNode::Kind::scalar, .text = read_file(directory / name.text)};
  }
  DocumentNode family{.kind = DocumentNode::Kind::map};
  for (auto& [member, file] : spring::read_family(directory, name.text)) {
    family.items.emplace_back(std::move(file)).key = member;
  }
  return family;
}

/// The assignment is shown as the origin of its value in listings and messages, so it must hold no secret.
std::string without_secret_value(const std::string& assignment) {
  const std::size_t equals = std::min(find_equals_sign(assignment), assignment.size());
  return assignment.starts_with("programs") ||
                 (assignment.find("spring_variables") < equals && names_a_secret(assignment))
             ? assignment.substr(0, equals)
             : without_passwords(assignment);
}

}  // namespace

Source::Source(DocumentNode document, std::filesystem::path directory, std::string default_name)
    : parts_{std::move(document), std::filesystem::absolute(directory / "."), std::move(default_name)},
      directory_(std::move(directory)) {
  const DocumentNode& root = parts_.document;
  if (root.kind != DocumentNode::Kind::map) {
    throw root.error("a scenario is a mapping with keys such as queues, publishers and consumers");
  }
  if (looks_like_definitions(root) && (root.find("rabbit_version") != nullptr || root.find("vhosts") != nullptr)) {
    throw root.error(not_a_scenario);
  }
  remove_secrets_of_scenario(parts_.document);
  load_definitions();
  load_attachments();
}

Source Source::from_file(const std::filesystem::path& path) {
  TopologyFile file = read_topology_file(path);
  if (file.kind == TopologyFile::Kind::unwrapped) {
    throw file.document.error(not_a_scenario);
  }
  return {std::move(file.document), path.parent_path(), path.stem().string()};
}

// The working directory may have changed since the scenario was read.
std::filesystem::path Source::path_of(const std::string& name) const {
  std::error_code error;
  return (std::filesystem::absolute(directory_ / ".", error) == parts_.directory ? directory_ : parts_.directory) /
         name;
}

void Source::load_definitions() {
  parts_.definitions.reset();
  if (const DocumentNode* name = document().find("definitions")) {
    if (std::error_code error; !std::filesystem::exists(path_of(read_text(*name)), error)) {
      throw name->error("definitions: there is no file " + definitions_path().string());
    }
    parts_.definitions = std::make_shared<const DocumentNode>(read_definitions(definitions_path()));
  }
}

void Source::load_attachments() {
  for (const DocumentNode* name : file_names_in(parts_.document)) {
    if (parts_.attachments.contains(read_text(*name))) {
      continue;
    }
    try {
      parts_.attachments.emplace(name->text, std::make_shared<const DocumentNode>(read_attachment(path_of(""), *name)));
    } catch (const InputError& error) {
      throw name->error(name->key + ": " + error.what());
    }
  }
}

std::vector<std::filesystem::path> Source::inputs() const {
  std::vector<std::filesystem::path> paths;
  if (parts_.definitions) {
    paths.push_back(definitions_path());
  }
  for (const auto& [name, attachment] : parts_.attachments) {
    paths.push_back(path_of(name));
    for (const DocumentNode& member : attachment->items) {
      paths.push_back(path_of(member.key));
    }
  }
  return paths;
}

DocumentNode Source::document_for(const std::filesystem::path& file) const {
  namespace fs = std::filesystem;
  DocumentNode copy = document();
  std::vector<DocumentNode*> names = file_names_in(copy);
  if (DocumentNode* definitions = copy.find("definitions")) {
    names.push_back(definitions);
  }
  for (DocumentNode* name : names) {
    // The name itself may be a link, and Spring looks for profiles beside the link.
    const fs::path given = parts_.directory / name->text;
    const fs::path path = fs::weakly_canonical(given.parent_path()) / given.filename();
    const fs::path relative =
        file.empty() ? "" : path.lexically_relative(fs::weakly_canonical(fs::absolute(file).parent_path()));
    name->text = (relative.empty() || *relative.begin() == ".." ? path : relative).string();
    name->quoted = true;
  }
  if (copy.find("name") == nullptr) {
    copy.items.insert(copy.items.begin(),
                      {.kind = DocumentNode::Kind::scalar, .quoted = true, .key = "name", .text = default_name()});
  }
  return copy;
}

void Source::set_handler(const std::string& consumer, std::shared_ptr<const HandlerFunction> function) {
  if (function) {
    parts_.handlers[consumer] = std::move(function);
  } else {
    parts_.handlers.erase(consumer);
  }
}

DocumentNode& Source::item_of(DocumentNode& list, const std::string& name, const Location& where) const {
  std::vector<std::string> seen;
  if (const DocumentNode* own = find_named(list, name, where, seen)) {
    return list.items[static_cast<std::size_t>(own - list.items.data())];
  }
  const DocumentNode* imports = parts_.definitions ? parts_.definitions->find(list.key) : nullptr;
  if (const DocumentNode* imported = imports != nullptr ? find_named(*imports, name, where, seen) : nullptr) {
    return list.items.emplace_back(override_for(*imported));
  }
  std::size_t index = 0;
  const char* end = name.data() + name.size();
  if (const auto [stop, error] = std::from_chars(name.data(), end, index);
      error == std::errc{} && stop == end && index < list.items.size()) {
    return list.items[index];
  }
  std::sort(seen.begin(), seen.end());
  seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
  throw InputError(where, fmt::format("there is no '{}' in {}. {}", name, list.key, suggest_part(name, seen)));
}

void Source::set(const Path& path, DocumentNode value) {
  const Location where = value.where;
  DocumentNode* parent = nullptr;
  DocumentNode* node = &parts_.document;
  for (const std::string& part : path) {
    parent = node;
    if (parent->kind == DocumentNode::Kind::list ||
        (parent->kind == DocumentNode::Kind::null && holds_a_list(parent->key) && path.front() != "expect")) {
      parent->kind = DocumentNode::Kind::list;
      node = &item_of(*parent, part, where);
      // The override of an imported object inherits its settings, so that it can change one argument and keep the rest.
      if (parent->key != "classes" && parts_.definitions) {
        inherit_settings(*node, parts_.definitions->find(parent->key));
      }
      continue;
    }
    node = parent->find(part);
    const bool leads_to_imports = parent == &parts_.document && path.size() > 2 && parts_.definitions &&
                                  parts_.definitions->find(part) != nullptr;
    if (node == nullptr && value.kind == DocumentNode::Kind::null && !leads_to_imports) {
      check_key_path(path, where);
      return;
    }
    // A scalar becomes a mapping here, as when a distribution replaces a constant.
    parent->kind = DocumentNode::Kind::map;
    parent->text.clear();
    if (node == nullptr) {
      node = &parent->items.emplace_back(DocumentNode{.key = part, .where = where});
    }
  }
  if (value.kind == DocumentNode::Kind::null && parent != nullptr) {
    parent->items.erase(parent->items.begin() + (node - parent->items.data()));
  } else {
    value.key = node->key;
    *node = std::move(value);
    // Outside connection settings only the new value is searched, because a hunt sets thousands in a large document.
    if (path.front() != "programs") {
      remove_secrets_of_scenario(std::any_of(path.begin(), path.end(), holds_connection_settings) ? parts_.document
                                                                                                  : *node);
    }
  }
  if (path.front() == "definitions") {
    load_definitions();
  }
  load_attachments();
}

void Source::assign(const std::string& assignment, const std::string& origin) {
  const std::string label = origin + " " + without_secret_value(assignment);
  const Location where{std::make_shared<const std::string>(label)};
  const std::size_t equals = find_equals_sign(assignment);
  if (equals == std::string::npos) {
    throw InputError(where, "expected PATH=VALUE");
  }
  set(parse_path(boost::trim_copy(assignment.substr(0, equals)), where),
      parse_value(boost::trim_copy(assignment.substr(equals + 1)), label));
}

DocumentNode plain_scalar(std::string text, const std::string& origin) {
  return {.kind = DocumentNode::Kind::scalar,
          .text = std::move(text),
          .where = {std::make_shared<const std::string>(origin)}};
}

std::size_t find_equals_sign(const std::string& assignment) {
  std::size_t equals = assignment.find_first_of("=[");
  while (equals != std::string::npos && assignment[equals] == '[') {
    equals = assignment.find_first_of("=[", assignment.find(']', equals));
  }
  return equals;
}

DocumentNode parse_value(const std::string& text, const std::string& origin) {
  // In YAML such a text would be a comment, an alias, an anchor, a tag, a block, or nothing at all.
  static const Pattern is_literal(R"(^([#*&!|>%@`]|[^"'\[{]*\s#|(-|---)?$))");
  if (!is_literal.found_in(text)) {
    DocumentNode value = parse_yaml(text, origin, false);
    refuse_broken_pairs(value);
    return value;
  }
  DocumentNode literal = plain_scalar(text, origin);
  literal.quoted = true;
  return literal;
}

}  // namespace brokersim
