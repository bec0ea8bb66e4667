#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/formats/input/scalars.hpp"

/// Declares each key of a file once: its name, type, default, help and the variable that it fills.
namespace brokersim {

struct Key;
using Keys = std::vector<Key>;

/// What a key means, for people.
struct Help {
  Help(const char* about = "", std::string_view when_absent = {}) : text(about), absence(when_absent) {}
  Help(std::string_view about) : text(about) {}

  [[nodiscard]] std::string sentences() const;

  std::string_view text;
  /// What leaving the key out means, if it has no default that could be written. The text has no full stop.
  std::string_view absence;
};

struct Key {
  std::string_view name;
  std::string type;
  /// The default as the user would write it, or `required`, or `unset` to leave the variable as it is.
  std::string_view fallback;
  Help help;
  std::function<void(const DocumentNode&)> read;
  /// The nested keys. They serve only the key reference, so their `read` must not be called.
  std::function<Keys()> children{};
  /// All values that the key takes, if they are a few words.
  std::vector<std::string> choices{};
  /// For a list of classes, the client's keys that each class may override. They serve only the key reference.
  std::function<Keys()> overrides{};
};

inline constexpr std::string_view required = "required";
inline constexpr std::string_view unset = "";

/// Reads a mapping, keys in the order of their declaration. An unknown key is an error.
void read_keys(const DocumentNode& node, const Keys& keys);
/// Like `read_keys`, but ignores unknown keys.
void read_known_keys(const DocumentNode& node, const Keys& keys);
/// Reads only the keys that the mapping gives, and leaves other variables alone. Unknown keys are left to the caller.
void read_given_keys(const DocumentNode& node, const Keys& keys);
/// Like `read_given_keys`, but an unknown key is an error.
void read_changes(const DocumentNode& node, const Keys& keys);
void check_key_names(const DocumentNode& node, const Keys& keys);

/// The items of a list; none for a key without a value.
const std::vector<DocumentNode>& items_of(const DocumentNode& node);

/// Throws InputError if the list has more than `most` items.
void check_length(const DocumentNode& list, std::size_t most);

Keys joined(Keys first, Keys second);

template <typename T>
struct Format {
  std::string name;
  std::function<T(const DocumentNode&)> parse;
  std::vector<std::string> choices{};
};

template <typename Target, typename T>
Key key(std::string_view name, Target& target, const Format<T>& format, std::string_view fallback, Help help = {}) {
  return {name,
          format.name,
          fallback,
          help,
          [&target, parse = format.parse](const DocumentNode& node) { target = static_cast<Target>(parse(node)); },
          {},
          format.choices};
}

/// A nested mapping, whose keys `keys_of(T&)` declares.
template <typename T>
Key section(std::string_view name, T& target, Help help) {
  return {name,
          "mapping",
          "{}",
          help,
          [&target](const DocumentNode& node) { read_keys(node, keys_of(target)); },
          [] {
            T example;
            return keys_of(example);
          }};
}

/// A nested mapping that may be left out. If it is given again, as for a class, omitted keys keep their values.
template <typename T>
Key section(std::string_view name, std::optional<T>& target, Help help) {
  T example;
  Key optional = section(name, example, help);
  optional.fallback = unset;
  optional.read = [&target](const DocumentNode& node) {
    if (says_none(node)) {
      target.reset();
    } else if (target) {
      read_changes(node, keys_of(*target));
    } else {
      read_keys(node, keys_of(target.emplace()));
    }
  };
  return optional;
}

namespace formats {

inline constexpr std::int64_t largest_count = std::numeric_limits<std::int64_t>::max();
inline constexpr std::int64_t largest_int = std::numeric_limits<std::int32_t>::max();

Format<std::string> text();
/// Text of at most 255 bytes, which is all that AMQP can carry as a name or key.
Format<std::string> short_text();
/// One name, or a list of names.
Format<std::vector<std::string>> names(std::string type);
Format<bool> flag();
Format<std::int64_t> integer(std::int64_t min, std::int64_t max);
Format<double> number(double min, double max);
Format<double> fraction();
Format<Time> duration();
Format<Time> positive_duration();
/// The interval of something that recurs for as long as a run lasts, and so must not be tiny.
Format<Time> period();
Format<std::int64_t> size();
Format<core::Table> table();

std::size_t read_choice(const DocumentNode& node, const std::vector<std::string>& names);
std::string describe_choices(const std::vector<std::string>& names);

/// The names are those of the enum's values, in order.
template <typename Enum>
Format<Enum> choice(const std::vector<std::string>& values) {
  return {describe_choices(values),
          [values](const DocumentNode& node) { return static_cast<Enum>(read_choice(node, values)); }, values};
}

}  // namespace formats
}  // namespace brokersim
