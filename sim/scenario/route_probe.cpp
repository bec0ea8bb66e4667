#include "sim/scenario/route_probe.hpp"

#include <algorithm>
#include <set>

namespace brokersim::probing {
namespace {

constexpr const char* any_word = "example";

void fill_wildcards(Probe& probe, const std::string& pattern) {
  std::string separator;
  for (const std::string_view word : core::topic_words(pattern)) {
    const bool is_wildcard = word == "*" || word == "#";
    probe.key += separator + std::string(is_wildcard ? any_word : word);
    probe.is_guess |= is_wildcard;
    separator = ".";
  }
}

std::vector<Probe> hash_probes(const core::Exchange& exchange) {
  const auto header = core::find_as<std::string>(exchange.declaration().arguments, "hash-header");
  std::vector<Probe> probes;
  for (std::size_t index = 0; index < std::min<std::size_t>(16 * exchange.bindings().size(), 512); ++index) {
    Probe& probe = probes.emplace_back(Probe{exchange.name(), any_word + std::to_string(index), {}, true});
    if (header) {
      probe.headers[*header] = {probe.key};
    }
  }
  return probes;
}

}  // namespace

Probe probe_for(const core::Exchange& exchange, const core::Binding& binding) {
  Probe probe{exchange.name(), ""};
  if (exchange.matching() == core::Matching::direct) {
    probe.key = binding.key;
  } else if (exchange.matching() == core::Matching::topic) {
    fill_wildcards(probe, binding.key);
  } else {
    probe.key = any_word;
    probe.is_guess = true;
  }
  if (exchange.matching() == core::Matching::headers) {
    const bool matches_x = core::find_as<std::string>(binding.arguments, "x-match").value_or("").ends_with("-with-x");
    for (const auto& [name, value] : binding.arguments) {
      if (name != "x-match" && (matches_x || !name.starts_with("x-"))) {
        probe.headers[name] = value.as<std::monostate>() != nullptr ? core::Value{true} : value;
      }
    }
  }
  return probe;
}

std::vector<Probe> probes_for(const core::Exchange& exchange) {
  if (exchange.matching() == core::Matching::consistent_hash) {
    return hash_probes(exchange);
  }
  std::vector<Probe> probes;
  std::set<std::pair<std::string, core::Table>> seen;
  for (const core::Binding& binding : exchange.bindings()) {
    if (Probe probe = probe_for(exchange, binding); seen.emplace(probe.key, probe.headers).second) {
      probes.push_back(std::move(probe));
    }
  }
  return probes;
}

std::optional<Probe> stray_probe_for(const core::Exchange& exchange) {
  // Wildcards can cover keys of some lengths and not of others.
  std::vector<std::string> keys{"no-such-key"};
  while (keys.size() < 16) {
    keys.push_back(keys.back() + ".no-such-key");
  }
  keys.emplace_back();
  for (const std::string& key : keys) {
    if (exchange.match(core::Content(exchange.name(), key, {})).empty()) {
      return Probe{exchange.name(), key, {}, true};
    }
  }
  return std::nullopt;
}

std::string certain_start_of(const Probe& probe) {
  // `#` may stand for no word, and then its dot is missing too.
  const std::size_t wildcard = probe.key.find(any_word);
  return probe.key.substr(0, wildcard == 0 ? 0 : wildcard - 1);
}

core::Table properties_of(const Probe& probe) {
  return probe.headers.empty() ? core::Table{} : core::Table{{"headers", {probe.headers}}};
}

}  // namespace brokersim::probing
