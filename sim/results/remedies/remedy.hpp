#pragma once

#include <string>
#include <vector>

#include "sim/formats/output/json_object.hpp"
#include "sim/scenario/source.hpp"

/// What would prevent a loss, as data. All words about it are made from that data.
namespace brokersim::remedies {

/// What one `--set` does. A null value removes the key.
struct Assignment {
  Path path;
  Json value;
};

/// The smallest part of a patch that can be kept or dropped alone.
struct Setting {
  std::string text;
  /// They are applied in this order. The last is the one that tells what the setting is for.
  std::vector<Assignment> assignments;
  /// A live queue or exchange refuses it, and so must be declared anew.
  bool needs_new_queue = false;
  /// It only moves the messages to a queue that nobody reads.
  bool parks = false;

  /// The key that it sets, without the names of clients and queues. It is the same for all that need the like.
  [[nodiscard]] std::string kind() const;
};

using Patch = std::vector<Setting>;

struct Remedy {
  Patch patch;
  /// A clause about what no setting can do; may be empty.
  std::string advice{};

  /// Empty if there is neither a patch nor advice.
  [[nodiscard]] std::string words() const;
};

Json json_of(const Patch& patch);
Patch patch_from(const Json& json);
/// Gives `PATH=VALUE`, as `--set` takes it.
std::string to_string(const Assignment& assignment);

/// Both throw InputError if a path names something that the source does not have.
void apply(const Setting& setting, Source& source);
void apply(const Patch& patch, Source& source);

/// Adds the settings that `into` lacks. Of two that differ only in a number, the one with the higher number stays.
void merge(Patch& into, const Patch& more);

}  // namespace brokersim::remedies
