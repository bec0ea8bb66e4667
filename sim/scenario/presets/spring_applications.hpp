#pragma once

#include <map>

#include "sim/scenario/presets/spring_translation.hpp"
#include "sim/scenario/source.hpp"

namespace brokersim::spring {

/// Whether this key of a client only says how its Spring file is read.
bool is_launch_key(const DocumentNode& item);

/// The Spring applications behind the clients of a scenario. Every function throws InputError.
class Applications {
 public:
  Applications(const Source& source, std::vector<std::string>& notes);

  /// Adds the rules of the client's Spring file, if it has one.
  void add_rules(const DocumentNode& client, bool is_consumer, presets::Defaults& defaults);
  /// The source with what the binders declare, unless that is nothing.
  [[nodiscard]] std::optional<Source> provisioned() const;

 private:
  struct Application {
    Environment environment;
    std::vector<StreamBinding> inputs{};
    std::vector<StreamBinding> outputs{};
    bool has_notes = false;
  };

  struct Client {
    const DocumentNode* written;
    bool is_consumer;
    int boot_version;
    Application* application;
    std::optional<StreamBinding> binding{};
    std::optional<StreamBinding> output{};
  };

  void add(const DocumentNode& client, bool is_consumer, std::vector<std::string>& notes);
  [[nodiscard]] bool is_played(const Client& reader, const std::string& binding) const;
  void note_unplayed_bindings(const Client& client) const;

  const Source& source_;
  /// Clients that are launched in the same way share one.
  std::map<std::string, Application> applications_;
  std::vector<Client> clients_;
  std::optional<Topology> topology_;
};

}  // namespace brokersim::spring
