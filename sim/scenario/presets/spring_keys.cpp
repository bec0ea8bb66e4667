#include "sim/scenario/presets/spring_keys.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace brokersim::spring {
namespace {

using Names = std::vector<std::string>;

void add_names(Names& names, const std::string& section, const std::string& list) {
  for (const std::string& name : split_list(list)) {
    names.push_back(section + name);
  }
}

Names connection_names() {
  Names names = split_list("host, port, addresses, username, password");
  add_names(names, "ssl.",
            "algorithm, bundle, enabled, key-store, key-store-algorithm, key-store-password, key-store-type, "
            "trust-store, trust-store-algorithm, trust-store-password, trust-store-type, validate-server-certificate, "
            "verify-hostname");
  add_names(names, "stream.", "host, port, username, password, virtual-host");
  return names;
}

/// The names follow the configuration metadata of Spring Boot 3.5 and 4.0.
Names behaviour_names(int boot_version) {
  Names names = split_list(
      "virtual-host, address-shuffle-mode, cache.channel.checkout-timeout, cache.channel.size, cache.connection.mode, "
      "cache.connection.size, channel-rpc-timeout, connection-timeout, dynamic, max-inbound-message-body-size, "
      "publisher-confirm-type, publisher-returns, requested-channel-max, requested-heartbeat, stream.name, "
      "listener.type, listener.stream.native-listener, listener.stream.observation-enabled, "
      "listener.direct.consumers-per-queue");
  add_names(names, "listener.simple.", "batch-size, concurrency, consumer-batch-enabled, max-concurrency");
  add_names(names, "template.",
            "allowed-list-patterns, default-receive-queue, exchange, mandatory, observation-enabled, receive-timeout, "
            "reply-timeout, routing-key");
  for (const char* container : {"listener.simple.", "listener.direct."}) {
    add_names(names, container,
              "acknowledge-mode, auto-startup, de-batching-enabled, default-requeue-rejected, force-stop, "
              "idle-event-interval, missing-queues-fatal, observation-enabled, prefetch, retry.stateless");
  }
  for (const char* retry : {"listener.simple.retry.", "listener.direct.retry.", "template.retry."}) {
    add_names(names, retry, "enabled, initial-interval, max-interval, multiplier");
    add_names(names, retry, boot_version == 3 ? "max-attempts" : "max-retries");
  }
  return names;
}

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

std::string why_unbound(const std::string& name, const Names& known, int boot_version) {
  const std::string last = last_part(name);
  if (last == "maxattempts" && boot_version == 4) {
    return "Spring Boot 4 reads max-retries, which does not count the first attempt";
  }
  if (last == "maxretries" && boot_version == 3) {
    return "Spring Boot 3 reads max-attempts, which counts the first attempt";
  }
  if (last == "publisherconfirms" || last == "transactionsize") {
    return std::string("it was replaced by ") + (last == "transactionsize" ? "batch-size" : "publisher-confirm-type");
  }
  Names candidates;
  std::copy_if(known.begin(), known.end(), std::back_inserter(candidates),
               [&](const std::string& each) { return canonical(last_part(each)) == last; });
  // Of the keys in other sections, those of the default container are the likeliest.
  const auto simple = std::find_if(candidates.begin(), candidates.end(),
                                   [](const std::string& each) { return each.starts_with("listener.simple."); });
  std::string meant = likely_meant(name, candidates.empty() ? known : candidates);
  if (!candidates.empty() && (meant.empty() || (meant.starts_with("listener.direct.") && simple != candidates.end() &&
                                                name.find("direct") == std::string::npos))) {
    meant = simple != candidates.end() ? *simple : candidates.front();
  }
  return meant.empty() ? "Spring has no such key"
                       : fmt::format("Spring has no such key. Did you mean {}{}?", prefix, meant);
}

}  // namespace

void note_unbound_keys(const Environment& environment, int boot_version) {
  Names known = behaviour_names(boot_version);
  const Names connection = connection_names();
  known.insert(known.end(), connection.begin(), connection.end());
  for (const auto& [full_name, property] : environment.properties()) {
    if (!full_name.starts_with(prefix)) {
      std::string letters = full_name;
      std::erase(letters, '.');
      const auto has = [&](const char* part) { return letters.find(part) != std::string::npos; };
      if (has("rabbit") &&
          (has("listenersimple") || has("listenerdirect") || has("publisherconfirm") || has("publisherreturns") ||
           has("templateretry") || letters.starts_with("springrabbit")) &&
          full_name != "spring.rabbitmq" && !full_name.starts_with("logging.")) {
        environment.note(property, "has no effect: Spring Boot reads only keys that start with spring.rabbitmq");
      }
      continue;
    }
    const std::string name = full_name.substr(prefix.size(), full_name.find('[') - prefix.size());
    // A section with nothing in it arrives as a key without a value.
    const bool is_empty = property.value.empty();
    const auto is_bound = [&](const std::string& each) {
      return canonical(each) == name || (is_empty && canonical(each).starts_with(name + "."));
    };
    if (std::none_of(known.begin(), known.end(), is_bound)) {
      environment.note(property, "has no effect: " + why_unbound(name, known, boot_version));
    }
  }
}

std::vector<const Property*> bound_properties(const Environment& environment, int boot_version,
                                              const std::string& section) {
  std::vector<const Property*> found;
  for (const std::string& name : behaviour_names(boot_version)) {
    if (const Property* property = name.starts_with(section) ? environment.find(std::string(prefix) + name) : nullptr) {
      found.push_back(property);
    }
  }
  std::sort(found.begin(), found.end(), [](const Property* left, const Property* right) {
    return std::tie(left->where.line, left->name) < std::tie(right->where.line, right->name);
  });
  return found;
}

}  // namespace brokersim::spring
