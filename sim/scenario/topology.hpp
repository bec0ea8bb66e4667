#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/amqp/methods.hpp"
#include "core/policy.hpp"
#include "sim/formats/input/keys.hpp"
#include "sim/scenario/distribution.hpp"
#include "sim/scenario/shovel_spec.hpp"

namespace brokersim {

/// The messages that a queue holds when a run starts.
struct BacklogSpec {
  std::uint64_t messages = 0;
  std::optional<Distribution> size;
};

/// Exchanges, queues, bindings and policies: those of a definitions file, changed by those of a scenario.
struct Topology {
  template <typename Declaration>
  struct Object {
    std::string vhost;
    Declaration declaration;
    Location where;
    /// The object is unchanged from the definitions file, and so is accepted as far as possible.
    bool is_imported = false;
    /// Queues only: false if something outside the simulation reads the queue.
    bool is_modelled = true;
    /// Queues only: the `type` that an export shows, which an import ignores.
    std::string stated_type{};
    /// Queues only: the type that an import would give, if the queue keeps a different one from the live broker.
    std::string type_after_import{};
    /// An internal exchange or an exclusive queue, of which the export has at most the bindings.
    bool is_inferred = false;
    /// Queues only.
    BacklogSpec backlog{};
  };

  using Exchange = Object<core::method::ExchangeDeclare>;
  using Queue = Object<core::method::QueueDeclare>;
  using Binding = Object<core::method::Bind>;
  using Policy = Object<core::Policy>;

  struct Unmodelled {
    /// The kind is stream, shovel, federation, mirroring, exchange_type or parameter.
    std::string kind;
    std::string name;
    std::string effect;
  };

  /// An entry of the definitions that a real import would stop at.
  struct Refusal {
    std::string vhost;
    std::string object;
    std::string reason;
    Location where{};
  };

  /// The vhost of whatever names none: the only one that the definitions use, or else "/".
  std::string default_vhost = "/";
  std::map<std::string, core::QueueType> default_queue_types;
  /// The vhosts that have their default type from the node.
  std::vector<std::string> vhosts_with_node_default;
  std::vector<Exchange> exchanges;
  std::vector<Queue> queues;
  std::vector<Binding> bindings;
  std::vector<Policy> policies;
  std::vector<ShovelSpec> shovels;
  /// Imported bindings whose source or destination does not exist. They are left out.
  std::vector<Binding> dangling_bindings;
  std::vector<Unmodelled> unmodelled;
  /// Only an audit looks for refusals.
  std::vector<Refusal> refusals;
  /// Notes on what an override removed that its author may have meant to keep, and on how the export was interpreted.
  std::vector<std::string> notes;
  /// The version of the broker that exported the definitions; may be empty.
  std::string exported_by;

  /// The exchanges that a client could name, including the built-in ones.
  [[nodiscard]] std::vector<std::string> exchange_names(const std::string& vhost) const;
  [[nodiscard]] std::vector<std::string> queue_names(const std::string& vhost) const;
  [[nodiscard]] std::vector<std::string> vhost_names() const;
};

/// The name in results: with the vhost, unless that is "/".
std::string qualified_name(const std::string& vhost, const std::string& name);

/// Either document may be null. `node_default` is the queue type for vhosts that have no default of their own.
Topology read_topology(const DocumentNode* definitions, const DocumentNode* scenario,
                       std::optional<core::QueueType> node_default = {});
/// The definitions may be null.
std::string default_vhost_of(const DocumentNode* definitions);
/// The scenario's keys that `read_topology` reads.
Keys topology_keys();

/// Makes a scenario entry that names an imported object and changes nothing yet.
DocumentNode override_for(const DocumentNode& imported);
/// Copies the arguments, definition or value of the imported object of the same name into an override that has none.
void inherit_settings(DocumentNode& entry, const DocumentNode* imports);

}  // namespace brokersim
