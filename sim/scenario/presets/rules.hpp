#pragma once

#include <string>
#include <vector>

#include "core/support/time.hpp"
#include "sim/formats/input/document_node.hpp"

/// Presets and Spring files are lists of rules. A rule gives a client those keys of its `set` that the client still
/// lacks, so the first rule to set a key wins. A rule applies if every path of `when` has one of the values listed
/// (`given`: a section that is on; "": no value), no path of `unless` has, and the scenario itself has no path of
/// `unless_written`.
///
/// In `set`, a section called `name?` is only filled in if it is there. Two values are computed: `{for_each: KEY,
/// count: N, max: M}`, and `{lower_of_broker_and: TIME}` for a negotiated heartbeat.
namespace brokersim::presets {

struct Defaults {
  std::vector<DocumentNode> rules;
  /// Spring's listener container type, which conditions may test like one of the client's keys.
  std::string container = "simple";
  /// Likewise: `rabbit` for a binding of Spring Cloud Stream.
  std::string binder{};
  /// The name of that binding.
  std::string binding{};
  Time broker_heartbeat = 0;
};

/// Returns the client with all the keys that the rules give to it and to its classes.
DocumentNode completed(const DocumentNode& client, const Defaults& defaults);

/// Returns the value at a dotted path, or null. In a list, the first item that has the path counts.
const DocumentNode* value_at(const DocumentNode& node, std::string_view path);

/// Whether this optional section is there and not turned off.
bool is_turned_on(const DocumentNode* section);

}  // namespace brokersim::presets
