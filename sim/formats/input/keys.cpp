#include "sim/formats/input/keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace brokersim {

std::string Help::sentences() const {
  return absence.empty() ? std::string(text) : fmt::format("{}{}Default: {}.", text, text.empty() ? "" : " ", absence);
}

void check_key_names(const DocumentNode& node, const Keys& keys) {
  if (node.kind != DocumentNode::Kind::map && node.kind != DocumentNode::Kind::null) {
    throw expected(node, "a mapping");
  }
  for (const DocumentNode& item : node.items) {
    if (std::none_of(keys.begin(), keys.end(), [&](const Key& key) { return key.name == item.key; })) {
      std::vector<std::string> names;
      for (const Key& key : keys) {
        names.emplace_back(key.name);
      }
      throw item.error(fmt::format("unknown key '{}'. {}", item.key, suggestion(item.key, names)));
    }
  }
}

void read_keys(const DocumentNode& node, const Keys& keys) {
  check_key_names(node, keys);
  read_known_keys(node, keys);
}

void read_known_keys(const DocumentNode& node, const Keys& keys) {
  for (const Key& key : keys) {
    if (const DocumentNode* given = node.find(key.name)) {
      key.read(*given);
    } else if (key.fallback == required) {
      throw node.error(fmt::format("the key '{}' is missing", key.name));
    } else if (key.fallback != unset) {
      const DocumentNode::Kind kind = key.fallback == "{}" ? DocumentNode::Kind::map : DocumentNode::Kind::scalar;
      key.read({.kind = kind, .key = std::string(key.name), .text = std::string(key.fallback), .where = node.where});
    }
  }
}

void read_given_keys(const DocumentNode& node, const Keys& keys) {
  for (const Key& key : keys) {
    if (const DocumentNode* given = node.find(key.name)) {
      key.read(*given);
    }
  }
}

void read_changes(const DocumentNode& node, const Keys& keys) {
  check_key_names(node, keys);
  read_given_keys(node, keys);
}

const std::vector<DocumentNode>& items_of(const DocumentNode& node) {
  if (node.kind != DocumentNode::Kind::list && node.kind != DocumentNode::Kind::null) {
    throw expected(node, "a list, with a '-' before each item");
  }
  return node.items;
}

void check_length(const DocumentNode& list, std::size_t most) {
  if (list.items.size() > most) {
    throw list.error(fmt::format("{}: there are {}, and the limit is {}", list.key,
                                 fmt::group_digits(list.items.size()), fmt::group_digits(most)));
  }
}

Keys joined(Keys first, Keys second) {
  first.insert(first.end(), std::make_move_iterator(second.begin()), std::make_move_iterator(second.end()));
  return first;
}

namespace formats {

Format<std::string> text() { return {"text", read_text}; }

Format<std::string> short_text() {
  return {"text", [](const DocumentNode& node) {
            if (node.text.size() > 255) {
              throw node.error(node.key + ": AMQP allows at most 255 bytes here");
            }
            return read_text(node);
          }};
}

Format<std::vector<std::string>> names(std::string type) {
  return {std::move(type), [](const DocumentNode& node) {
            if (node.kind == DocumentNode::Kind::scalar) {
              return std::vector{node.text};
            }
            std::vector<std::string> all;
            for (const DocumentNode& item : items_of(node)) {
              all.push_back(read_text(item));
            }
            return all;
          }};
}

Format<bool> flag() { return {"boolean", read_flag}; }

Format<std::int64_t> integer(std::int64_t min, std::int64_t max) {
  return {"integer", [=](const DocumentNode& node) { return read_integer(node, min, max); }};
}

Format<double> number(double min, double max) {
  return {"number", [=](const DocumentNode& node) { return read_number(node, min, max); }};
}

Format<double> fraction() { return {"fraction", read_fraction}; }
Format<Time> duration() { return {"time", read_duration}; }

Format<Time> positive_duration() {
  return {"time", [](const DocumentNode& node) {
            const Time time = read_duration(node);
            if (time == 0) {
              throw expected(node, "a time above 0");
            }
            return time;
          }};
}

Format<Time> period() {
  return {"time", [](const DocumentNode& node) {
            const Time time = read_duration(node);
            if (time < millisecond) {
              throw expected(node, "a time of at least 1ms");
            }
            return time;
          }};
}

Format<std::int64_t> size() {
  return {"size", [](const DocumentNode& node) {
            const std::int64_t bytes = read_size(node);
            if (bytes > std::int64_t{1} << 31U) {
              throw expected(node, "a size of at most 2GiB");
            }
            return bytes;
          }};
}

Format<core::Table> table() { return {"mapping", read_table}; }

std::size_t read_choice(const DocumentNode& node, const std::vector<std::string>& names) {
  const auto found = std::find(names.begin(), names.end(), node.text);
  if (node.kind != DocumentNode::Kind::scalar) {
    throw expected(node, "one of " + describe_choices(names));
  }
  if (found == names.end()) {
    throw node.error(fmt::format("{}unknown value '{}'. {}", node.key.empty() ? "" : node.key + ": ", node.text,
                                 suggestion(node.text, names)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

std::string describe_choices(const std::vector<std::string>& names) { return fmt::to_string(fmt::join(names, ", ")); }

}  // namespace formats
}  // namespace brokersim
