#pragma once

#include "sim/jobs/serve/definitions_export.hpp"
#include "sim/jobs/serve/message_store.hpp"
#include "sim/jobs/serve/server.hpp"
#include "sim/scenario/source.hpp"
#include "sim/world/world.hpp"

namespace brokersim::serve {

/// A scenario, or one that only imports the file if that holds definitions. Without a path it is empty.
Source source_to_serve(const std::filesystem::path& path);

struct Options {
  /// 0 takes any free port.
  std::uint16_t port = 0;
  double speed = 1;
  /// Each is USER:PASSWORD, besides guest.
  std::vector<std::string> logins;
  /// Besides those of the file.
  std::vector<std::string> vhosts;
};

/// What `brokersim serve` runs: a broker for any client, which takes control requests.
class Service : Pinned {
 public:
  /// It is listening when this returns. Throws InputError.
  Service(const Source& source, const Options& options);

  Server& server() { return server_; }
  /// Gives `url`, `port`, the `nodes` of a cluster with a URL each, and `notes`.
  [[nodiscard]] const Json& address() const { return address_; }
  /// Does what a publish to the control exchange would. Throws InputError.
  void control(const std::string& verb, const std::string& body, const std::string& vhost);
  [[nodiscard]] Json definitions();

 private:
  class Keeper;

  /// A fault that was asked for, which its effect and its sockets point to.
  struct Strike {
    FaultSpec spec;
    std::unique_ptr<Effect> effect{};
    Exposure caught{};
  };

  /// Checks the request, and gives the part of it that could keep its confirm from the client.
  std::function<void()> prepare(const std::string& verb, const std::string& body, core::VirtualHost& vhost,
                                const Socket* from);
  std::function<void()> prepare_fault(DocumentNode request, const Socket* from);
  void check_targets(const FaultSpec& fault, const DocumentNode& request);

  Scenario scenario_;
  World world_;
  MessageStore store_;
  DeclaredTopology declared_;
  std::deque<Strike> strikes_;
  Server server_;
  Json address_;
};

}  // namespace brokersim::serve
