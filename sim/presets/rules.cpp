#include "sim/presets/rules.hpp"

#include <optional>

#include "sim/input/scalars.hpp"

namespace brokersim::presets {
namespace {

using Kind = Node::Kind;

bool is_section(const Node& node) { return node.kind == Kind::map || node.kind == Kind::null; }

class Completion {
 public:
  Completion(const Node& written, const Defaults& defaults) : written_(written), defaults_(defaults), client_(written) {
    for (const Node& rule : defaults.rules) {
      if (applies(rule)) {
        fill(client_, *rule.find("set"));
      }
    }
  }

  Node take() { return std::move(client_); }

 private:
  [[nodiscard]] bool holds(const Node& condition) const {
    const Node* value = value_at(client_, condition.key);
    if (condition.text == "given") {
      return is_turned_on(value);
    }
    const std::string text = condition.key == "container" ? defaults_.container : value != nullptr ? value->text : "";
    return condition.kind == Kind::scalar ? condition.text == text
                                          : std::any_of(condition.items.begin(), condition.items.end(),
                                                        [&](const Node& each) { return each.text == text; });
  }

  [[nodiscard]] bool applies(const Node& rule) const {
    for (const Node& clause : rule.items) {
      for (const Node& item : clause.items) {
        if ((clause.key == "when" && !holds(item)) || (clause.key == "unless" && holds(item)) ||
            (clause.key == "unless_written" && value_at(written_, item.text) != nullptr)) {
          return false;
        }
      }
    }
    return true;
  }

  /// Nothing where the key's own default is right.
  [[nodiscard]] std::optional<Node> computed(const Node& value) const {
    if (const Node* wish = value.find("lower_of_broker_and")) {
      if (defaults_.broker_heartbeat != 0 && read_duration(*wish) > defaults_.broker_heartbeat) {
        return std::nullopt;
      }
      return Node{.kind = Kind::scalar, .key = value.key, .text = wish->text, .where = value.where};
    }
    const Node* factor = client_.find(value.text_of("for_each"));
    if (factor == nullptr || factor->text == "unlimited") {
      return std::nullopt;
    }
    constexpr std::int64_t largest = 1'000'000;
    const std::int64_t product = read_integer(*factor, 1, largest) * std::stoll(value.text_of("count"));
    const std::int64_t capped = std::min<std::int64_t>(product, std::stoll(value.text_of("max")));
    return Node{.kind = Kind::scalar, .key = value.key, .text = std::to_string(capped), .where = value.where};
  }

  void fill(Node& target, const Node& values) {
    if (!is_section(target)) {
      return;
    }
    target.kind = Kind::map;
    for (const Node& value : values.items) {
      const bool is_optional = value.key.ends_with('?');
      const bool is_computed = value.find("for_each") != nullptr || value.find("lower_of_broker_and") != nullptr;
      Node* own = target.find(std::string_view(value.key).substr(0, value.key.size() - (is_optional ? 1 : 0)));
      if (value.kind == Kind::map && !is_computed) {
        if (own == nullptr && !is_optional) {
          own = &target.items.emplace_back(Node{.key = value.key, .where = value.where});
        }
        if (own != nullptr) {
          fill(*own, value);
        }
      } else if (const auto given = own != nullptr ? std::nullopt : is_computed ? computed(value) : value) {
        target.items.push_back(*given);
      }
    }
  }

  const Node& written_;
  const Defaults& defaults_;
  Node client_;
};

/// Gives `target` the keys of `values` that it lacks, except those that `inherited` has with the same value.
void add_missing(Node& target, const Node& values, const Node* inherited) {
  if (!is_section(target)) {
    return;
  }
  target.kind = Kind::map;
  for (const Node& value : values.items) {
    const Node* outer = inherited != nullptr ? inherited->find(value.key) : nullptr;
    if (Node* own = target.find(value.key)) {
      if (value.key == "retry") {
        add_missing(*own, value, outer);
      }
    } else if (outer == nullptr || outer->text != value.text) {
      target.items.push_back(value);
    }
  }
}

}  // namespace

Node completed(const Node& client, const Defaults& defaults) {
  Node result = Completion(client, defaults).take();
  const Node* classes = client.find("classes");
  if (classes == nullptr || classes->kind != Kind::list || result.find("handler") == nullptr) {
    return result;
  }
  // The rules see each class as if it were the handler, because its keys can change which of them apply.
  for (std::size_t index = 0; index < classes->items.size(); ++index) {
    Node handler = classes->items[index];
    handler.key = "handler";
    if (const Node* written = client.find("handler")) {
      add_missing(handler, *written, nullptr);
    }
    Node view = client;
    std::erase_if(view.items, [](const Node& item) { return item.key == "handler"; });
    view.items.push_back(std::move(handler));
    view = Completion(view, defaults).take();
    add_missing(result.find("classes")->items[index], *view.find("handler"), result.find("handler"));
    add_missing(result, view, nullptr);
  }
  return result;
}

const Node* value_at(const Node& node, std::string_view path) {
  if (node.kind == Kind::list) {
    for (const Node& item : node.items) {
      if (const Node* found = value_at(item, path)) {
        return found;
      }
    }
  }
  const std::size_t dot = path.find('.');
  const Node* found = node.find(path.substr(0, dot));
  return found == nullptr || dot == std::string_view::npos ? found : value_at(*found, path.substr(dot + 1));
}

bool is_turned_on(const Node* section) { return section != nullptr && is_section(*section); }

}  // namespace brokersim::presets
