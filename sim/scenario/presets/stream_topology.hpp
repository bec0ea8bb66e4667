#pragma once

#include "sim/scenario/presets/stream_binding.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim::spring {

/// Collects what the rabbit binder declares for its bindings, as entries of a scenario.
class Provisioner {
 public:
  /// `written` has the exchanges and queues of the scenario and its definitions.
  explicit Provisioner(const Topology& written) : written_(written) {}

  /// `queues` are those of the binding that the scenario uses.
  void provision(const StreamBinding& binding, const std::vector<StreamBinding::Queue>& queues,
                 const std::string& vhost);
  /// Adds the entries to a scenario. Where it has one of the same name, that only gains the keys that it lacks.
  void add_to(DocumentNode& scenario) const;

 private:
  DocumentNode entry(const Property& origin, const std::string& name) const;
  void declare_exchange(const std::string& name);
  void declare_alternate(DocumentNode& arguments);
  void declare_queue(const StreamBinding::Queue& queue);
  void declare_dead_letter_queue(const StreamBinding::Queue& queue);
  DocumentNode limits(const std::string& start) const;
  void bind(const Property& origin, const std::string& source, const std::string& queue, const std::string& key,
            const std::string& arguments_key);
  void add(const std::string& list, DocumentNode entry);

  const Topology& written_;
  const StreamBinding* binding_ = nullptr;
  std::string vhost_;
  /// The entries, each with the name of its list as its key.
  std::vector<DocumentNode> entries_;
};

}  // namespace brokersim::spring
