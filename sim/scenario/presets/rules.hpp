#pragma once

#include <string>
#include <vector>

#include "core/support/time.hpp"
#include "sim/formats/input/document_node.hpp"

/// Presets and Spring files are lists of rules. A rule gives a client those keys of its `set` that it still lacks, so
/// the first word on a key counts. It applies if every path of `when` has one of the values listed (`given`: a section
/// that is on; "": none), no path of `unless` has, and the scenario itself has no path of `unless_written`.
///
/// In `set`, a section called `name?` is only filled in if it is there. Two values are computed:
/// `{for_each: KEY, count: N, max: M}`, and `{lower_of_broker_and: TIME}` for a negotiated heartbeat.
namespace brokersim::presets {

struct Defaults {
  std::vector<DocumentNode> rules;
  /// What conditions may test besides the client's keys.
  std::string container = "simple";
  Time broker_heartbeat = 0;
};

/// The client with all that the rules give it and its classes.
DocumentNode completed(const DocumentNode& client, const Defaults& defaults);

/// The value at a path with dots, or null. In a list, that of the first item which has one.
const DocumentNode* value_at(const DocumentNode& node, std::string_view path);

/// Whether this optional section is there and not turned off.
bool is_turned_on(const DocumentNode* section);

}  // namespace brokersim::presets
