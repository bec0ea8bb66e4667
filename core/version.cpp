#include "core/version.hpp"

#include <charconv>
#include <utility>

namespace brokersim::core {

const char* name_of(Version version) {
  switch (version) {
    case Version::v3_13: return "3.13";
    case Version::v4_2: return "4.2";
    default: return "4.3";
  }
}

BrokerConfig limits_of(Version version) {
  switch (version) {
    case Version::v3_13:
      return {.max_message_size = 128U << 20U,
              .default_delivery_limit = -1,
              .quorum_priorities = QuorumPriorities::ignored,
              .negative_delivery_limit_is_none = false,
              .dead_letters_newest_overflow_first = true,
              .dead_letters_keep_their_failures = false,
              .single_consumer_yields = false,
              .orders_consumers_by_age = false,
              .expires_policy_wins = true,
              .has_mirroring = true,
              .has_classic_journal = true,
              .classic_queues_take_leader_locator = false,
              .has_khepri = false,
              .continues_published_deaths = true};
    case Version::v4_2: return {};
    default:
      return {.consumer_disconnected_timeout = minute,
              .permits_transient_queues = false,
              .permits_global_prefetch = false,
              .permits_master_locator = false,
              .quorum_priorities = QuorumPriorities::strict,
              .counts_only_failed_deliveries = true,
              .classic_queues_count_failures = true,
              .unlimited_requeues_go_to_back = false,
              .weighs_properties = true,
              .times_out_each_delivery = true,
              .has_delayed_retry = true,
              .purge_takes_dead_letters = true,
              .yielding_consumer_outlives_channel = true,
              .has_strict_arguments = true};
  }
}

std::optional<VersionMatch> match_version(std::string_view release) {
  std::pair<unsigned, unsigned> series;
  const char* end = release.data() + release.size();
  const auto first = std::from_chars(release.data(), end, series.first);
  // A broker that was built without a version calls itself 0.0.0.
  if (first.ec != std::errc{} || series.first == 0 || first.ptr == end || *first.ptr != '.') {
    return std::nullopt;
  }
  const auto second = std::from_chars(first.ptr + 1, end, series.second);
  if (second.ec != std::errc{} || (second.ptr != end && *second.ptr != '.')) {
    return std::nullopt;
  }
  if (series.first < 4) {
    return VersionMatch{Version::v3_13, series == std::pair(3U, 13U)};
  }
  if (series <= std::pair(4U, 2U)) {
    return VersionMatch{Version::v4_2, series.second == 2};
  }
  return VersionMatch{Version::v4_3, series == std::pair(4U, 3U)};
}

}  // namespace brokersim::core
