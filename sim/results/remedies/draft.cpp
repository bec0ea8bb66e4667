#include "sim/results/remedies/draft.hpp"

#include <algorithm>

namespace brokersim::remedies {

const Topology::Queue* Draft::find_queue(const std::string& vhost, const std::string& name) const {
  const auto found = std::ranges::find_if(topology_.queues, [&](const Topology::Queue& queue) {
    return queue.declaration.queue == name && queue.vhost == vhost;
  });
  return found != topology_.queues.end() ? &*found : nullptr;
}

const Topology::Exchange* Draft::find_exchange(const std::string& vhost, const std::string& name) const {
  const auto found = std::ranges::find_if(topology_.exchanges, [&](const Topology::Exchange& exchange) {
    return exchange.declaration.exchange == name && exchange.vhost == vhost;
  });
  return found != topology_.exchanges.end() ? &*found : nullptr;
}

// An entry in the default vhost need not name it, and is then found only by its bare name.
std::string Draft::name_in_path(const std::string& vhost, const std::string& name) const {
  return vhost == topology_.default_vhost ? name : qualified_name(vhost, name);
}

Assignment Draft::addition(const std::string& list, const std::string& vhost, Json item) const {
  if (vhost != "/" || topology_.default_vhost != "/") {
    item["vhost"] = vhost;
  }
  return {{list, new_item}, std::move(item)};
}

Path Draft::path_of(const ShovelSpec& shovel, const Path& keys) const {
  Path path = shovel.step ? Path{"changes", std::to_string(*shovel.step), "shovel"} + keys
                          : Path{"parameters", name_in_path(shovel.vhost, shovel.name), "value"} + keys;
  if (shovel.step) {
    std::ranges::replace(path.back(), '-', '_');
  }
  return path;
}

void Draft::add(Setting setting) {
  if (!setting.assignments.empty()) {
    settings_.push_back(std::move(setting));
  }
}

void Draft::set(Path path, Json value) {
  std::string text = path.front() == "changes"
                         ? "changes[" + path[1] + "]." + brokersim::to_string({path.begin() + 2, path.end()})
                         : brokersim::to_string(path);
  text = value.is_null() ? "no " + text : text + ": " + shown(value);
  add({std::move(text), {{std::move(path), std::move(value)}}});
}

Remedy Draft::remedy() const {
  Remedy remedy{.advice = advice_};
  merge(remedy.patch, settings_);
  return remedy;
}

Path operator+(Path path, const Path& more) {
  path.insert(path.end(), more.begin(), more.end());
  return path;
}

std::string shown(const Json& value) {
  return value.is_string() && !value.get_ref<const std::string&>().empty() ? value.get<std::string>() : value.dump();
}

}  // namespace brokersim::remedies
