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

/// Releases are numbered as 10 × major + minor.
struct Lifetime {
  int since = 15;
  int until = 99;
};

/// The keys and their releases follow the configuration metadata of Spring Boot 1.5 to 4.0.
const std::map<std::string, Lifetime>& behaviour_keys() {
  static const std::map<std::string, Lifetime> keys = [] {
    std::map<std::string, Lifetime> all;
    const auto add = [&](const std::string& section, const std::string& list, Lifetime lifetime) {
      for (const std::string& name : split_list(list)) {
        all[section + name] = lifetime;
      }
    };
    const auto add_retry = [&](const std::string& section, Lifetime lifetime) {
      add(section + "retry.", "enabled, initial-interval, max-interval, multiplier", lifetime);
      add(section + "retry.", "max-attempts", {lifetime.since, std::min(lifetime.until, 39)});
      add(section + "retry.", "max-retries", {40, lifetime.until});
    };
    add("",
        "virtual-host, cache.channel.checkout-timeout, cache.channel.size, cache.connection.mode, "
        "cache.connection.size, connection-timeout, dynamic, publisher-returns, requested-heartbeat",
        {});
    add("", "publisher-confirms, listener.simple.transaction-size", {15, 22});
    add("", "listener.type, listener.direct.consumers-per-queue, template.exchange, template.routing-key", {20});
    add("", "template.queue", {20, 21});
    add("", "template.default-receive-queue", {21});
    add("", "publisher-confirm-type, listener.simple.batch-size", {22});
    add("", "requested-channel-max", {23});
    add("", "address-shuffle-mode, channel-rpc-timeout, listener.simple.consumer-batch-enabled", {24});
    add("", "listener.stream.native-listener, stream.name", {26});
    add("", "listener.stream.auto-startup", {26, 29});
    add("",
        "max-inbound-message-body-size, listener.stream.observation-enabled, template.allowed-list-patterns, "
        "template.observation-enabled",
        {30});
    add("template.", "mandatory, receive-timeout, reply-timeout", {});
    add_retry("template.", {});
    add("listener.simple.", "concurrency, max-concurrency", {});
    add("listener.", "concurrency, max-concurrency, transaction-size", {15, 15});
    for (const auto& [section, lifetime] : std::map<std::string, Lifetime>{
             {"listener.", {15, 15}}, {"listener.simple.", {}}, {"listener.direct.", {20}}}) {
      add(section,
          "acknowledge-mode, auto-startup, default-requeue-rejected, idle-event-interval, prefetch, retry.stateless",
          lifetime);
      add_retry(section, lifetime);
      add(section, "missing-queues-fatal", {21, lifetime.until});
      add(section, "de-batching-enabled", {24, lifetime.until});
      add(section, "force-stop, observation-enabled", {30, lifetime.until});
    }
    std::erase_if(all, [](const auto& entry) { return entry.second.since > entry.second.until; });
    return all;
  }();
  return keys;
}

std::string last_part(const std::string& name) { return name.substr(name.rfind('.') + 1); }

std::string why_unbound(const std::string& name, const Names& known, int boot_version) {
  const std::string last = last_part(name);
  if (last == "maxattempts" && boot_version == 4) {
    return "Spring Boot 4 reads max-retries, which does not count the first attempt";
  }
  if (last == "maxretries" && boot_version < 4) {
    return fmt::format("Spring Boot {} reads max-attempts, which counts the first attempt", boot_version);
  }
  if (last == "publisherconfirms" || last == "transactionsize") {
    return std::string("it was replaced by ") + (last == "transactionsize" ? "batch-size" : "publisher-confirm-type");
  }
  for (const auto& [other, lifetime] : behaviour_keys()) {
    if (canonical(other) == name && lifetime.since / 10 > boot_version) {
      return fmt::format("it came with Spring Boot {}", lifetime.since / 10);
    }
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

// The newest key of the file tells the oldest minor release that it can be written for.
BoundKeys::BoundKeys(const Environment& environment, int boot_version)
    : environment_(environment), boot_version_(boot_version) {
  const int newest = boot_version * 10 + 9;
  const bool is_after_2_4 =
      !environment.below("spring.config").empty() || !environment.below("spring.profiles.group").empty();
  int oldest = boot_version == 2 && is_after_2_4 ? 24 : boot_version * 10;
  for (const auto& [name, lifetime] : behaviour_keys()) {
    if (lifetime.since <= newest && lifetime.since > oldest &&
        environment.find(std::string(prefix) + name) != nullptr) {
      oldest = lifetime.since;
    }
  }
  for (const auto& [name, lifetime] : behaviour_keys()) {
    if (lifetime.since <= newest && lifetime.until >= oldest) {
      names_.push_back(name);
    }
  }
}

const Property* BoundKeys::find(const std::string& name) const {
  if (!std::binary_search(names_.begin(), names_.end(), name)) {
    return nullptr;
  }
  // Boot 1.5 still reads the keys of the simple container in the place that they had before.
  constexpr std::string_view simple = "listener.simple.";
  const Property* found = environment_.find(std::string(prefix) + name);
  return found == nullptr && name.starts_with(simple) ? find("listener." + name.substr(simple.size())) : found;
}

void BoundKeys::note_others() const {
  Names known = names_;
  const Names connection = connection_names();
  known.insert(known.end(), connection.begin(), connection.end());
  for (const auto& [full_name, property] : environment_.properties()) {
    if (!full_name.starts_with(prefix)) {
      std::string letters = full_name;
      std::erase(letters, '.');
      const auto has = [&](const char* part) { return letters.find(part) != std::string::npos; };
      if (has("rabbit") &&
          (has("listenersimple") || has("listenerdirect") || has("publisherconfirm") || has("publisherreturns") ||
           has("templateretry") || letters.starts_with("springrabbit")) &&
          full_name != "spring.rabbitmq" && !full_name.starts_with("logging.") &&
          !full_name.starts_with("spring.cloud.stream.")) {
        environment_.note(property, "has no effect: Spring Boot reads only keys that start with spring.rabbitmq");
      }
      continue;
    }
    const std::string name = full_name.substr(prefix.size());
    // A section with nothing in it arrives as a key without a value.
    const bool is_empty = property.value.empty();
    const auto is_bound = [&](const std::string& each) {
      return canonical(each) == name || (is_empty && canonical(each).starts_with(name + "."));
    };
    if (std::none_of(known.begin(), known.end(), is_bound)) {
      environment_.note(property, "has no effect: " + why_unbound(name, known, boot_version_));
    }
  }
}

std::vector<const Property*> BoundKeys::properties_in(const std::string& section) const {
  std::vector<const Property*> found;
  for (const std::string& name : names_) {
    if (const Property* property = name.starts_with(section) ? find(name) : nullptr) {
      found.push_back(property);
    }
  }
  std::sort(found.begin(), found.end(), [](const Property* left, const Property* right) {
    return std::tie(left->where.line, left->name) < std::tie(right->where.line, right->name);
  });
  return found;
}

}  // namespace brokersim::spring
