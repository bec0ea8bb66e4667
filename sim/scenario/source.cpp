#include "sim/scenario/source.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <set>
#include <utility>

#include "core/support/pattern.hpp"
#include "sim/formats/input/safe_text.hpp"
#include "sim/formats/input/scalars.hpp"
#include "sim/formats/input/syntax_hints.hpp"
#include "sim/scenario/assignment.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/presets/defaults.hpp"
#include "sim/scenario/presets/spring_files.hpp"
#include "sim/scenario/rabbitmq_conf.hpp"
#include "sim/scenario/secrets.hpp"
#include "sim/scenario/traffic/files.hpp"
#include "sim/scenario/traffic/import.hpp"

namespace brokersim {
namespace {

constexpr const char* not_a_scenario =
    "this is a definitions file, not a scenario. `brokersim init FILE` writes a scenario for it";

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
  if (DocumentNode* files = inside(document.find("traffic"), "files");
      files != nullptr && files->kind == DocumentNode::Kind::scalar) {
    names.push_back(files);
  } else if (files != nullptr) {
    for (DocumentNode& file : files->items) {
      file.key = files->key;
      names.push_back(&file);
    }
  }
  std::erase(names, nullptr);
  return names;
}

DocumentNode read_attachment(const std::filesystem::path& directory, const DocumentNode& name) {
  if (name.key == "files") {
    return {.kind = DocumentNode::Kind::scalar, .text = traffic::attachment_of(directory / name.text)};
  }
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

/// A scenario need not be valid between two changes, and reading it later will name its mistakes.
std::optional<Source> provisioned_so_far(const Source& source) {
  try {
    return source.parts().attachments.empty() ? std::nullopt : with_provisioned_topology(source);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

Source::Source(DocumentNode document, std::filesystem::path directory, std::string default_name)
    : parts_{std::move(document), std::filesystem::absolute(directory / "."), std::move(default_name)},
      directory_(std::move(directory)),
      import_(std::make_shared<traffic::Import>()) {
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

Source::Source(Parts parts)
    : parts_(std::move(parts)), directory_(parts_.directory), import_(std::make_shared<traffic::Import>()) {}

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

const traffic::Load* Source::traffic() const { return import_->load_of(*this); }

void Source::set(const Path& path, const DocumentNode& value) {
  const bool is_scale = path == Path{"traffic", "scale"};
  if (is_scale && value.kind != DocumentNode::Kind::null && document().find("traffic") == nullptr &&
      document().find("publishers") != nullptr) {
    throw value.error(
        "this scenario has no `traffic` to scale. Change the rates of its publishers, as in publishers.*.rate");
  }
  // Working out the traffic reads the document, so it must come before any change.
  const bool may_name_traffic =
      path.size() > 1 && (path.front() == "publishers" || path.front() == "consumers" ||
                          (path.front() == "queues" && value.kind == DocumentNode::Kind::null));
  const traffic::Load* load = may_name_traffic ? traffic() : nullptr;
  const bool may_name_provisioned = path.size() > 2 && (path.front() == "queues" || path.front() == "exchanges");
  const std::optional<Source> provisioned = may_name_provisioned ? provisioned_so_far(*this) : std::nullopt;
  assign_at(
      parts_.document, path, value,
      {definitions(), load != nullptr ? &load->entries() : nullptr, provisioned ? &provisioned->document() : nullptr});
  // Outside connection settings only the new value is searched, because a hunt sets thousands in a large document.
  if (path.front() != "programs" && std::any_of(path.begin(), path.end(), holds_connection_settings)) {
    remove_secrets_of_scenario(parts_.document);
  }
  if (path.front() == "definitions") {
    load_definitions();
  }
  load_attachments();
  static const std::set<std::string> behind_traffic{"traffic",  "definitions", "exchanges", "queues",
                                                    "bindings", "policies",    "parameters"};
  if (behind_traffic.contains(path.front()) && !is_scale) {
    import_ = std::make_shared<traffic::Import>();
  }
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
    const char quote = assignment[equals + 1];
    const std::string end = quote == '"' || quote == '\'' ? std::string{quote, ']'} : "]";
    equals = assignment.find_first_of("=[", assignment.find(end, equals + end.size()));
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
