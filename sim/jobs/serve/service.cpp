#include "sim/jobs/serve/service.hpp"

#include <fmt/format.h>

#include "sim/formats/input/scalars.hpp"
#include "sim/scenario/cross_check.hpp"
#include "sim/scenario/definitions.hpp"
#include "sim/scenario/topology_keys.hpp"

namespace brokersim::serve {

Source source_to_serve(const std::filesystem::path& path) {
  DocumentNode document{.kind = DocumentNode::Kind::map};
  if (!path.empty()) {
    TopologyFile file = read_topology_file(path);
    if (file.kind == TopologyFile::Kind::scenario || file.kind == TopologyFile::Kind::bare_lists) {
      return {std::move(file.document), path.parent_path(), path.stem().string()};
    }
    document.items.push_back(plain_scalar(path.filename().string(), path.string()));
    document.items.back().key = "definitions";
  }
  return {std::move(document), path.parent_path(), "broker"};
}

class Service::Keeper final : public wire::Witness {
 public:
  explicit Keeper(Service& service) : service_(service) {}

 private:
  core::Message admit(std::unique_ptr<core::Content> content, std::uint32_t size) override {
    return service_.store_.admit(std::move(content), size);
  }
  void on_opened(const Socket& socket) override { vhost_ = socket.connection().vhost; }
  void on_called(core::Label /*channel*/, const wire::Call& call) override {
    if (const auto* exchange = call.as<core::method::ExchangeDeclare>()) {
      service_.declared_.add(*vhost_, *exchange);
    } else if (const auto* queue = call.as<core::method::QueueDeclare>()) {
      service_.declared_.add(*vhost_, *queue);
    } else if (const auto* binding = call.as<core::method::Bind>()) {
      service_.declared_.add(*vhost_, *binding);
    }
  }

  Service& service_;
  const core::VirtualHost* vhost_ = nullptr;
};

Service::Service(const Source& source, const Options& options)
    : scenario_(read_scenario(source, Audience::anyone)),
      world_(scenario_),
      store_(world_.cluster().ledger()),
      server_(world_.cluster(), options.speed) {
  if (!(options.speed >= 0.001 && options.speed <= 1e6)) {
    throw InputError("the speed must be from 0.001 to 1000000");
  }
  wire::Frontage& frontage = server_.frontage();
  for (const std::string& login : options.logins) {
    const std::size_t colon = login.find(':');
    if (colon == std::string::npos) {
      throw InputError("a login is written as USER:PASSWORD");
    }
    frontage.passwords[login.substr(0, colon)] = login.substr(colon + 1);
  }
  frontage.control = [this](const std::string& verb, const std::string& body, const Socket& from) {
    return prepare(verb, body, *from.connection().vhost, &from);
  };
  core::Broker& broker = world_.cluster().broker();
  for (const std::string& name : options.vhosts) {
    broker.vhost(name);
  }
  declared_.add(broker);
  for (const auto& [name, vhost] : broker.vhosts()) {
    broker.vhost(name).declare_exchange(
        {.exchange = std::string(wire::control_exchange), .type = "fanout", .durable = true});
  }

  const auto listen = [&](std::uint16_t port, std::optional<core::NodeId> node) {
    return server_.listen(
        port, {world_.deployment().programs.front(), node, [this] { return std::make_unique<Keeper>(*this); }});
  };
  const std::string& vhost = scenario_.topology.default_vhost;
  const std::uint16_t port = listen(options.port, std::nullopt);
  address_ = {{"url", url_of(port, vhost)}, {"port", port}, {"nodes", Json::object()}, {"notes", scenario_.notes}};
  for (core::NodeId node = 0; node < scenario_.broker.nodes && scenario_.broker.nodes > 1; ++node) {
    const auto own = static_cast<std::uint16_t>(options.port == 0 ? 0 : port + node + 1);
    address_["nodes"][scenario_.broker.node_names()[node]] = url_of(listen(own, node), vhost);
  }
}

Json Service::definitions() {
  declared_.add(world_.cluster().broker());
  return declared_.describe(world_.cluster().broker(), scenario_.broker.release.version());
}

void Service::control(const std::string& verb, const std::string& body, const std::string& vhost) {
  if (const auto rest =
          prepare(verb, body, world_.cluster().broker().vhost(vhost.empty() ? scenario_.topology.default_vhost : vhost),
                  nullptr)) {
    rest();
  }
}

std::function<void()> Service::prepare(const std::string& verb, const std::string& body, core::VirtualHost& vhost,
                                       const Socket* from) {
  static const std::vector<std::string> verbs{"advance", "fault", "set_policy", "clear_policy"};
  if (std::find(verbs.begin(), verbs.end(), verb) == verbs.end()) {
    throw InputError(fmt::format("there is no control request '{}'. {}", verb, suggestion(verb, verbs)));
  }
  DocumentNode request = parse_yaml(body, "request", false);
  request.key = verb;
  core::Broker& broker = world_.cluster().broker();
  if (verb == "fault") {
    return prepare_fault(std::move(request), from);
  }
  if (verb == "advance") {
    server_.advance(read_duration(request));
  } else if (verb == "set_policy") {
    Topology::Policy policy;
    read_keys(request, keys_of(policy));
    broker.administer(world_.now(), [&] { vhost.set_policy(policy.declaration); });
  } else {
    bool existed = false;
    broker.administer(world_.now(), [&, name = read_text(request)] { existed = vhost.clear_policy(name); });
    if (!existed) {
      throw request.error("there is no policy '" + request.text + "'");
    }
  }
  return nullptr;
}

std::function<void()> Service::prepare_fault(DocumentNode request, const Socket* from) {
  if (request.kind == DocumentNode::Kind::scalar) {
    request.key = "kind";
    request = {.kind = DocumentNode::Kind::map, .items = {request}, .where = request.where};
  }
  for (const char* key : {"at", "every", "when"}) {
    if (request.find(key) != nullptr) {
      throw request.error(fmt::format("a fault that is asked for strikes at once, and takes no '{}'", key));
    }
  }
  request.items.push_back({.kind = DocumentNode::Kind::scalar, .key = "at", .text = "0"});
  FaultSpec spec = read_fault(scenario_, request);
  check_targets(spec, request);
  Strike& strike = strikes_.emplace_back(Strike{std::move(spec)});
  strike.effect = Effect::create(world_.deployment(), strike.spec);
  return [this, &strike, from] {
    const Dice dice = scenario_.dice().with("request").with(strikes_.size());
    Program& clients = world_.deployment().programs.front();
    clients.spared = from;
    strike.effect->strike(world_.now() + strike.spec.downtime.draw(dice), dice.with("strike"), strike.caught);
    clients.spared = nullptr;
    // A clean stop takes a moment, and whoever asked for it expects that moment to be over.
    server_.advance(strike.spec.kind == FaultKind::broker_restart ? 3 * millisecond : 0);
  };
}

// A fault that silently struck nothing would let a test pass.
void Service::check_targets(const FaultSpec& fault, const DocumentNode& request) {
  const Victim victim = victim_of(fault.kind);
  if (victim == Victim::publisher || victim == Victim::consumer || victim == Victim::program ||
      victim == Victim::downstream) {
    throw request.error(name_of(fault.kind) + " strikes a process, and the server has none. `brokersim test` has");
  }
  const auto is_power_loss = [](const FaultSpec& each) { return each.kind == FaultKind::power_loss; };
  if (is_power_loss(fault) && std::none_of(scenario_.faults.begin(), scenario_.faults.end(), is_power_loss)) {
    throw request.error(
        "power_loss needs a record of the page cache. Serve a scenario that has such a fault, at any time");
  }
  std::vector<std::string> names;
  for (const auto& [socket, name] : world_.programs().front().sockets) {
    names.push_back(victim == Victim::client && socket->is_open_at_broker() ? name : "");
  }
  for (const auto& [vhost_name, vhost] : world_.cluster().broker().vhosts()) {
    for (const auto& queue : vhost.all_queues()) {
      names.push_back(victim == Victim::queue && !queue->deleted() ? qualified_name(vhost_name, queue->name()) : "");
    }
    for (const auto& [name, exchange] : vhost.exchanges()) {
      names.push_back(victim == Victim::exchange && !name.starts_with("amq.") ? qualified_name(vhost_name, name) : "");
    }
  }
  std::erase(names, "");
  for (const std::string& target :
       victim == Victim::node || victim == Victim::binding ? std::vector<std::string>{} : fault.targets) {
    if (std::find(names.begin(), names.end(), target) == names.end()) {
      const char* what = victim == Victim::client  ? "connection with the connection_name"
                         : victim == Victim::queue ? "queue"
                                                   : "exchange";
      throw request.error(fmt::format("there is no {} '{}'. {}", what, target, suggestion(target, names)));
    }
  }
}

}  // namespace brokersim::serve
