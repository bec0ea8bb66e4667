#include "sim/world/consumers/onward_route.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace brokersim {

namespace {

/// Only a real program's message has a body, which keeps its copies apart from those of other messages.
const std::string* body_of(const core::Content& content) { return content.body().empty() ? nullptr : &content.body(); }

}  // namespace

RepublishCounts RepublishCounts::of(const core::Content& content) {
  const auto count = [&](std::string_view name) {
    const core::Value* value = content.property(name);
    return value != nullptr ? *value->as<std::int64_t>() : 0;
  };
  return {count("retries"), count("hops")};
}

OnwardRoute::OnwardRoute(Cluster& cluster, OnwardSpec spec, const MessageClass& original, std::int64_t most_retries)
    : spec_(std::move(spec)),
      original_(original),
      most_retries_(most_retries),
      most_hops_(2 * static_cast<std::int64_t>(cluster.accounts().names().size())) {}

const core::Content& OnwardRoute::add_content(const core::Content& delivered, RepublishCounts counts,
                                              std::uint16_t branch) {
  core::Table headers = spec_.headers;
  headers.insert(original_.headers.begin(), original_.headers.end());
  const bool is_persistent = spec_.persistent.value_or(original_.persistent);
  core::Table properties{{"headers", {headers}},
                         {"delivery_mode", {std::int64_t{is_persistent ? 2 : 1}}},
                         {"retries", {counts.retries}},
                         {"hops", {counts.hops}}};
  if (const auto priority = spec_.priority ? spec_.priority : original_.priority) {
    properties["priority"] = {*priority};
  }
  for (const char* hashed : {"message_id", "correlation_id", "timestamp"}) {
    if (const core::Value* value = delivered.property(hashed)) {
      properties[hashed] = *value;
    }
  }
  if (spec_.ttl) {
    properties["expiration"] = {std::to_string(*spec_.ttl / millisecond)};
  }
  std::string exchange = spec_.exchange.value_or(spec_.routing_key ? "" : original_.exchange);
  std::string key = boost::replace_all_copy(spec_.routing_key.value_or("{key}"), "{key}", original_.routing_key);
  return contents_
      .try_emplace({counts, branch, body_of(delivered)}, std::move(exchange), std::move(key), std::move(properties),
                   delivered.body())
      .first->second;
}

const core::Content& OnwardRoute::shovelled(const core::Content& delivered, RepublishCounts counts,
                                            std::uint16_t branch) {
  const auto [exchange, key] = spec_.shovel->address_for(delivered.exchange(), delivered.routing_keys().front());
  core::Table properties = spec_.shovel->properties_for(delivered.delivered_properties(0));
  properties["hops"] = {counts.hops};
  return shovelled_
      .try_emplace({exchange, key, properties, branch, body_of(delivered)}, exchange, key, properties, delivered.body())
      .first->second;
}

const core::Content& OnwardRoute::content_after(const core::Content& delivered, std::uint16_t branch) {
  RepublishCounts counts = RepublishCounts::of(delivered);
  counts.retries += counts.retries < most_retries_ ? 1 : 0;
  counts.hops += counts.hops < most_hops_ ? 1 : 0;
  if (spec_.shovel) {
    const core::Content*& successor = successors_[&delivered];
    return *(successor = successor != nullptr ? successor : &shovelled(delivered, counts, branch));
  }
  const auto known = contents_.find({counts, branch, body_of(delivered)});
  return known != contents_.end() ? known->second : add_content(delivered, counts, branch);
}

}  // namespace brokersim
