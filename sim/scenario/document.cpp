#include "sim/scenario/document.hpp"

#include <yaml-cpp/emitter.h>

#include "sim/formats/input/scalars.hpp"
#include "sim/formats/output/json_object.hpp"

namespace brokersim {
namespace {

/// Below these keys, the way a value is written decides its type.
bool holds_typed_values(const DocumentNode& node) {
  return node.key == "arguments" || node.key == "headers" || node.key == "definition";
}

Json typed_json(const DocumentNode& node, bool is_typed) {
  if (node.kind == DocumentNode::Kind::null || node.kind == DocumentNode::Kind::scalar) {
    // A name such as 007 or `no` stays as it was written.
    Json value = json_of(read_value(node));
    return is_typed || value.is_null() || value.is_string() || value.dump() == node.text ? value : Json(node.text);
  }
  Json items = node.kind == DocumentNode::Kind::list ? Json::array() : Json::object();
  for (const DocumentNode& item : node.items) {
    Json value = typed_json(item, is_typed || holds_typed_values(node));
    if (node.kind == DocumentNode::Kind::list) {
      items.push_back(std::move(value));
    } else {
      append(items, item.key, std::move(value));
    }
  }
  return items;
}

bool needs_quotes(const std::string& text) {
  const auto is_odd = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && std::string_view("_-./").find(static_cast<char>(letter)) == std::string::npos;
  };
  return text.empty() || std::isalnum(static_cast<unsigned char>(text.front())) == 0 ||
         std::any_of(text.begin(), text.end(), is_odd) ||
         read_value({.kind = DocumentNode::Kind::scalar, .text = text}).as<std::string>() == nullptr;
}

std::size_t width_of(const DocumentNode& node) {
  std::size_t width = node.key.size() + node.text.size() + 4;
  for (const DocumentNode& item : node.items) {
    width += width_of(item);
  }
  return width;
}

void emit_text(YAML::Emitter& out, const std::string& text, bool is_text) {
  if (is_text && needs_quotes(text)) {
    out << YAML::DoubleQuoted;
  }
  out << text;
}

void emit(YAML::Emitter& out, const DocumentNode& node, bool is_flat) {
  constexpr std::size_t widest = 100;
  if (node.kind == DocumentNode::Kind::null) {
    out << YAML::Null;
  } else if (node.kind == DocumentNode::Kind::scalar) {
    emit_text(out, node.text, node.quoted);
  } else {
    const bool is_map = node.kind == DocumentNode::Kind::map;
    out << (is_flat || node.items.empty() ? YAML::Flow : YAML::Block) << (is_map ? YAML::BeginMap : YAML::BeginSeq);
    for (const DocumentNode& item : node.items) {
      if (is_map) {
        emit_text(out << YAML::Key, item.key, true);
        out << YAML::Value;
      }
      const bool lists_maps =
          item.kind == DocumentNode::Kind::list && !item.items.empty() && !item.items[0].items.empty();
      emit(out, item, is_flat || (!lists_maps && width_of(item) <= widest));
    }
    out << (is_map ? YAML::EndMap : YAML::EndSeq);
  }
}

std::string emitted(const DocumentNode& node, bool is_flat) {
  YAML::Emitter out;
  emit(out, node, is_flat);
  return out.c_str();
}

}  // namespace

Json json_of(const DocumentNode& node) { return typed_json(node, false); }
std::string yaml_of(const DocumentNode& node) { return emitted(node, false) + "\n"; }

std::string one_line(const DocumentNode& node) {
  return node.kind == DocumentNode::Kind::scalar ? node.text
         : node.kind == DocumentNode::Kind::null ? "null"
                                                 : emitted(node, true);
}

std::string scenario_text(const Source& source, const std::filesystem::path& file) {
  if (!source.handlers().empty()) {
    throw InputError("the handler of '" + source.handlers().begin()->first +
                     "' is a function, which a scenario file cannot hold");
  }
  const DocumentNode document = source.document_for(file);
  return file.extension() == ".json" ? to_text(json_of(document)) : yaml_of(document);
}

}  // namespace brokersim
