#include "sim/scenario/presets/rules.hpp"

#include <optional>

#include "sim/formats/input/scalars.hpp"

namespace brokersim::presets {
namespace {

using Kind = DocumentNode::Kind;

bool is_section(const DocumentNode& node) { return node.kind == Kind::map || node.kind == Kind::null; }

class Completion {
 public:
  Completion(const DocumentNode& written, const Defaults& defaults)
      : written_(written), defaults_(defaults), client_(written) {
    for (const DocumentNode& rule : defaults.rules) {
      if (applies(rule)) {
        fill(client_, *rule.find("set"));
      }
    }
  }

  DocumentNode take() { return std::move(client_); }

 private:
  [[nodiscard]] bool holds(const DocumentNode& condition) const {
    const DocumentNode* value = value_at(client_, condition.key);
    if (condition.text == "given") {
      return is_turned_on(value);
    }
    const std::string text = condition.key == "container" ? defaults_.container
                             : condition.key == "binder"  ? defaults_.binder
                             : value != nullptr           ? value->text
                                                          : "";
    return condition.kind == Kind::scalar ? condition.text == text
                                          : std::any_of(condition.items.begin(), condition.items.end(),
                                                        [&](const DocumentNode& each) { return each.text == text; });
  }

  [[nodiscard]] bool applies(const DocumentNode& rule) const {
    for (const DocumentNode& clause : rule.items) {
      for (const DocumentNode& item : clause.items) {
        if ((clause.key == "when" && !holds(item)) || (clause.key == "unless" && holds(item)) ||
            (clause.key == "unless_written" && value_at(written_, item.text) != nullptr)) {
          return false;
        }
      }
    }
    return true;
  }

  /// Returns nothing if the key's own default is right.
  [[nodiscard]] std::optional<DocumentNode> computed(const DocumentNode& value) const {
    if (const DocumentNode* wish = value.find("lower_of_broker_and")) {
      if (defaults_.broker_heartbeat != 0 && read_duration(*wish) > defaults_.broker_heartbeat) {
        return std::nullopt;
      }
      return DocumentNode{.kind = Kind::scalar, .key = value.key, .text = wish->text, .where = value.where};
    }
    const DocumentNode* factor = client_.find(value.text_of("for_each"));
    if (factor == nullptr || factor->text == "unlimited") {
      return std::nullopt;
    }
    constexpr std::int64_t largest = 1'000'000;
    const std::int64_t product = read_integer(*factor, 1, largest) * std::stoll(value.text_of("count"));
    const std::int64_t capped = std::min<std::int64_t>(product, std::stoll(value.text_of("max")));
    return DocumentNode{.kind = Kind::scalar, .key = value.key, .text = std::to_string(capped), .where = value.where};
  }

  void fill(DocumentNode& target, const DocumentNode& values) {
    if (!is_section(target)) {
      return;
    }
    target.kind = Kind::map;
    for (const DocumentNode& value : values.items) {
      const bool is_optional = value.key.ends_with('?');
      const bool is_computed = value.find("for_each") != nullptr || value.find("lower_of_broker_and") != nullptr;
      DocumentNode* own = target.find(std::string_view(value.key).substr(0, value.key.size() - (is_optional ? 1 : 0)));
      if (value.kind == Kind::map && !is_computed) {
        if (own == nullptr && !is_optional) {
          own = &target.items.emplace_back(DocumentNode{.key = value.key, .where = value.where});
        }
        if (own != nullptr) {
          fill(*own, value);
        }
      } else if (const auto given = own != nullptr ? std::nullopt : is_computed ? computed(value) : value) {
        target.items.push_back(*given);
      }
    }
  }

  const DocumentNode& written_;
  const Defaults& defaults_;
  DocumentNode client_;
};

/// Gives `target` the keys of `values` that it lacks, except those that `inherited` has with the same value.
void add_missing(DocumentNode& target, const DocumentNode& values, const DocumentNode* inherited) {
  if (!is_section(target)) {
    return;
  }
  target.kind = Kind::map;
  for (const DocumentNode& value : values.items) {
    const DocumentNode* outer = inherited != nullptr ? inherited->find(value.key) : nullptr;
    if (DocumentNode* own = target.find(value.key)) {
      if (value.key == "retry") {
        add_missing(*own, value, outer);
      }
    } else if (outer == nullptr || outer->text != value.text) {
      target.items.push_back(value);
    }
  }
}

}  // namespace

DocumentNode completed(const DocumentNode& client, const Defaults& defaults) {
  DocumentNode result = Completion(client, defaults).take();
  const DocumentNode* classes = client.find("classes");
  if (classes == nullptr || classes->kind != Kind::list || result.find("handler") == nullptr) {
    return result;
  }
  // The rules see each class as if it were the handler, because its keys can change which of them apply.
  for (std::size_t index = 0; index < classes->items.size(); ++index) {
    DocumentNode handler = classes->items[index];
    handler.key = "handler";
    if (const DocumentNode* written = client.find("handler")) {
      add_missing(handler, *written, nullptr);
    }
    DocumentNode view = client;
    std::erase_if(view.items, [](const DocumentNode& item) { return item.key == "handler"; });
    view.items.push_back(std::move(handler));
    view = Completion(view, defaults).take();
    add_missing(result.find("classes")->items[index], *view.find("handler"), result.find("handler"));
    add_missing(result, view, nullptr);
  }
  return result;
}

const DocumentNode* value_at(const DocumentNode& node, std::string_view path) {
  if (node.kind == Kind::list) {
    for (const DocumentNode& item : node.items) {
      if (const DocumentNode* found = value_at(item, path)) {
        return found;
      }
    }
  }
  const std::size_t dot = path.find('.');
  const DocumentNode* found = node.find(path.substr(0, dot));
  return found == nullptr || dot == std::string_view::npos ? found : value_at(*found, path.substr(dot + 1));
}

bool is_turned_on(const DocumentNode* section) { return section != nullptr && is_section(*section); }

}  // namespace brokersim::presets
