#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/amqp/methods.hpp"
#include "core/policy.hpp"
#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// Exchanges, queues, bindings and policies: those of a definitions file, changed by those of a scenario.
struct Topology {
  template <typename Declaration>
  struct Object {
    std::string vhost;
    Declaration declaration;
    Location where;
    /// Unchanged from the definitions file, and so accepted as far as it can be.
    bool is_imported = false;
    /// Queues only: false if something outside the simulation reads it.
    bool is_modelled = true;
    /// Queues only: the `type` that an export shows, which an import ignores.
    std::string stated_type{};
    /// Queues only: it has that type, as on the live broker, and an import would give it this other one.
    std::string type_after_import{};
    /// An internal exchange or an exclusive queue, of which the export has only the bindings.
    bool is_inferred = false;
  };

  using Exchange = Object<core::method::ExchangeDeclare>;
  using Queue = Object<core::method::QueueDeclare>;
  using Binding = Object<core::method::Bind>;
  using Policy = Object<core::Policy>;

  struct Unmodelled {
    /// stream, shovel, federation, mirroring, exchange_type or parameter.
    std::string kind;
    std::string name;
    std::string effect;
  };

  /// An entry of the definitions that a real import would stop at.
  struct Refusal {
    std::string vhost;
    std::string object;
    std::string reason;
  };

  /// For whatever names no vhost: the only one that the definitions use, or else "/".
  std::string default_vhost = "/";
  std::map<std::string, core::QueueType> default_queue_types;
  std::vector<Exchange> exchanges;
  std::vector<Queue> queues;
  std::vector<Binding> bindings;
  std::vector<Policy> policies;
  /// Imported bindings whose source or destination does not exist. They are left out.
  std::vector<Binding> dangling_bindings;
  std::vector<Unmodelled> unmodelled;
  /// Only an audit looks for them.
  std::vector<Refusal> refusals;
  /// What an override took away that its author may have meant to keep, and where the export needed a reading.
  std::vector<std::string> notes;
  /// Of the broker that exported the definitions; may be empty.
  std::string exported_by;

  /// Those that a client could name, built-in exchanges included.
  [[nodiscard]] std::vector<std::string> exchange_names(const std::string& vhost) const;
  [[nodiscard]] std::vector<std::string> queue_names(const std::string& vhost) const;
  [[nodiscard]] std::vector<std::string> vhost_names() const;
};

/// The name in results: with the vhost, unless that is "/".
std::string qualified_name(const std::string& vhost, const std::string& name);

/// Either may be null.
Topology read_topology(const DocumentNode* definitions, const DocumentNode* scenario);
/// The scenario's keys that `read_topology` reads.
Keys topology_keys();

/// A scenario's entry that names an imported object and changes nothing yet.
DocumentNode override_for(const DocumentNode& imported);
/// Gives an override the arguments or definition of the imported object of its name, unless it has its own.
void inherit_settings(DocumentNode& entry, const DocumentNode* imports);

}  // namespace brokersim
