#pragma once

#include "sim/scenario/traffic/routes.hpp"

namespace brokersim::traffic {

/// The load of a system, as entries of a scenario. The location of each value tells whether it is assumed.
class Load {
 public:
  /// A mapping with the lists `publishers`, `consumers` and `queues`.
  [[nodiscard]] const DocumentNode& entries() const { return entries_; }

  /// The entry has its queue, and gets its name from `name_clients`.
  DocumentNode& add_consumer(const Address& queue);
  /// The entry has its address, and gets its name from `name_clients`.
  DocumentNode& add_publisher(const Route& route);
  DocumentNode& add_queue(const Address& queue);
  /// A consumer is called after its queue, and a publisher after where it sends. Only names that would clash get more.
  void name_clients();

  bool is_placeholder = false;
  /// The vhost of a scenario's entries that name none.
  std::string default_vhost;
  /// The round trip to the broker, in seconds, if the measured rates rule out the default.
  std::optional<double> rtt;
  std::vector<std::string> premises;
  std::vector<std::string> notes;

 private:
  DocumentNode& add(const char* list, const std::string& vhost);

  DocumentNode entries_{.kind = DocumentNode::Kind::map};
};

enum class Evidence : std::uint8_t { measured, assumed };

/// Sets a key, such as `prefetch` or `handler.time`, to a value in YAML's plain form.
void put(DocumentNode& entry, std::string_view key, std::string value, Evidence evidence);
Location location_of(Evidence evidence);
/// Nothing for a value that does not come from the traffic.
std::optional<Evidence> evidence_at(const Location& where);

std::string rate_text(double per_second);
std::string time_text(double seconds);
/// Up to three names with their quotes, or one and how many more.
std::string some_queues(const std::vector<Address>& queues);

}  // namespace brokersim::traffic
