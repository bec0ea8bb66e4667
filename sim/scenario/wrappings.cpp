#include "sim/scenario/wrappings.hpp"

#include <fmt/format.h>
#include <yaml-cpp/binary.h>

#include <boost/algorithm/string/predicate.hpp>
#include <map>

#include "core/support/pattern.hpp"
#include "core/version.hpp"
#include "sim/scenario/entry_builder.hpp"
#include "sim/scenario/operator_resources.hpp"

namespace brokersim {
namespace {

bool is_topology_list(const DocumentNode& node) {
  return std::find(topology_lists().begin(), topology_lists().end(), node.key) != topology_lists().end();
}

/// The JSON of a definitions file, if the text is that or its base64.
std::optional<std::string> definitions_text_in(const std::string& text) {
  static const Pattern is_base64(R"(^(e[yw3]|77u/)[A-Za-z0-9+/\s]*+[=\s]*$)");
  static const Pattern is_object(R"(^[^\x21-\x7E]*+\{)");
  static const Pattern has_topology(R"re("(vhosts|queues|exchanges|bindings|policies)"\s*:\s*\[\s*\{)re");
  std::string json = text;
  if (is_base64.found_in(text)) {
    std::erase_if(json, [](char letter) { return letter == '\n' || letter == ' '; });
    const std::vector<unsigned char> bytes = YAML::DecodeBase64(json);
    json.assign(bytes.begin(), bytes.end());
  }
  return is_object.found_in(json) && has_topology.found_in(json) ? std::optional(std::move(json)) : std::nullopt;
}

/// Lines count from the start of the embedded JSON, so messages name the key that holds it.
DocumentNode parse_embedded(std::string json, const DocumentNode& holder) {
  const std::string file = holder.where.source ? *holder.where.source : "";
  return parse_json(std::move(json), fmt::format("{} ({})", file, holder.key));
}

/// Charts take the lists as YAML, or as JSON without its brackets.
std::optional<DocumentNode> definitions_in_values(const DocumentNode& values) {
  DocumentNode definitions{.kind = DocumentNode::Kind::map, .where = values.where};
  for (const DocumentNode& list : values.items) {
    if (is_topology_list(list) && list.text.starts_with('{')) {
      definitions.items.emplace_back(parse_embedded("[" + list.text + "]", list)).key = list.key;
    } else if (is_topology_list(list) && list.kind == DocumentNode::Kind::list && !list.items.empty()) {
      definitions.items.push_back(list);
    }
  }
  return definitions.items.empty() ? std::nullopt : std::optional(std::move(definitions));
}

/// The version in `rabbitmq:4.1-management`, or in a chart's `repository` and `tag`; empty if there is none.
std::string version_of_image(const DocumentNode& image) {
  const std::string name =
      image.kind == DocumentNode::Kind::map ? image.text_of("repository") + ":" + image.text_of("tag") : image.text;
  constexpr std::string_view mark = "rabbitmq:";
  const std::size_t start = name.find(mark);
  const std::string tag = start != std::string::npos ? name.substr(start + mark.size()) : "";
  const std::string version = tag.substr(0, tag.find_first_not_of("0123456789."));
  return core::match_version(version) ? version : "";
}

struct Contents {
  std::vector<DocumentNode> definitions;
  std::vector<const DocumentNode*> resources;
  std::string version;

  void search(const DocumentNode& node) {
    if (is_operator_resource(node)) {
      resources.push_back(&node);
    }
    if (node.key == "image" && version.empty()) {
      version = version_of_image(node);
    }
    if (std::optional<std::string> json = definitions_text_in(node.text)) {
      definitions.push_back(parse_embedded(std::move(*json), node));
    } else if (std::optional<DocumentNode> given =
                   boost::icontains(node.key, "definition") ? definitions_in_values(node) : std::nullopt) {
      definitions.push_back(std::move(*given));
    } else {
      for (const DocumentNode& item : node.items) {
        // kubectl keeps an earlier state of the whole object in an annotation.
        if (item.key != "annotations") {
          search(item);
        }
      }
    }
  }
};

/// A broker loads all the files of a directory, so they are merged. But two different forms of one object show that the
/// files are for different brokers.
void merge_into(DocumentNode& all, DocumentNode more) {
  for (DocumentNode& list : more.items) {
    if (all.find(list.key) == nullptr) {
      all.items.push_back(std::move(list));
      continue;
    }
    if (list.kind != DocumentNode::Kind::list) {
      continue;
    }
    const auto identity_of = [](const DocumentNode& entry) {
      return std::pair(entry.text_of("vhost", "/"), entry.text_of("name"));
    };
    std::vector<DocumentNode>& entries = list_of(all, list.key);
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (std::size_t index = 0; index < entries.size(); ++index) {
      places.emplace(identity_of(entries[index]), index);
    }
    const bool has_names = list.key == "queues" || list.key == "exchanges" || list.key == "policies";
    for (DocumentNode& entry : list.items) {
      const auto place = has_names ? places.find(identity_of(entry)) : places.end();
      if (place == places.end()) {
        entries.push_back(std::move(entry));
      } else if (read_value(entry) != read_value(entries[place->second])) {
        throw entry.error(fmt::format("other definitions in this file give '{}' other settings; give one at a time",
                                      entry.text_of("name")));
      }
    }
  }
}

}  // namespace

const std::vector<std::string>& topology_lists() {
  static const std::vector<std::string> lists{"vhosts", "exchanges", "queues", "bindings", "policies", "parameters"};
  return lists;
}

std::optional<DocumentNode> unwrap_definitions(const std::vector<DocumentNode>& documents) {
  Contents found;
  for (const DocumentNode& document : documents) {
    found.search(document);
  }
  if (!found.resources.empty()) {
    found.definitions.push_back(definitions_of_resources(found.resources));
  }
  DocumentNode all{.kind = DocumentNode::Kind::map};
  for (DocumentNode& definitions : found.definitions) {
    all.where = documents.front().where;
    merge_into(all, std::move(definitions));
  }
  if (all.items.empty()) {
    return std::nullopt;
  }
  if (!found.version.empty() && all.find("rabbit_version") == nullptr && all.find("rabbitmq_version") == nullptr) {
    all.items.push_back(
        {.kind = DocumentNode::Kind::scalar, .key = "rabbit_version", .text = found.version, .where = all.where});
  }
  return all;
}

}  // namespace brokersim
