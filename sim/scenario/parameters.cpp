#include "sim/scenario/parameters.hpp"

#include <algorithm>

namespace brokersim {

double Parameters::least_per_message() const {
  return std::min({transient_per_message * pass_through_ratio, persistent_per_message, quorum_per_message}) *
         overlap_ratio;
}

double Parameter::min() const { return unit == Unit::count ? 1 : 0.001; }

double Parameter::max() const {
  switch (unit) {
    case Unit::share: return 0.9;
    case Unit::ratio: return 1;
    case Unit::count: return 1000;
    default: return 1e7;
  }
}

const std::vector<Parameter>& parameter_table() {
  using P = Parameters;
  using enum Parameter::Unit;
  using enum Parameter::Needs;
  static const std::vector<Parameter> table{
      {"answer", &P::answer, microseconds, any, "delays a confirm or delivery, but not the next message"},
      {"first_kib", &P::first_kib, microseconds, any, "what the first KiB of a body costs beyond any other"},
      {"transient_per_message", &P::transient_per_message, microseconds, transient, "a classic queue takes one in"},
      {"transient_per_kib", &P::transient_per_kib, microseconds, transient, "and each KiB of it"},
      {"transient_per_confirm", &P::transient_per_confirm, microseconds, transient, "and its confirm or commit"},
      {"transient_pause", &P::transient_pause, microseconds, transient, "the mean length of a pause"},
      {"transient_pause_share", &P::transient_pause_share, share, transient, "how much of the work is done in pauses"},
      {"stored_per_confirm", &P::stored_per_confirm, microseconds, stored,
       "the confirm of a persistent or quorum message"},
      {"stored_pause", &P::stored_pause, microseconds, stored, "the mean length of a pause, for those"},
      {"stored_pause_share", &P::stored_pause_share, share, stored, "how much of the work is done in pauses"},
      {"persistent_per_message", &P::persistent_per_message, microseconds, persistent, "a classic queue takes one in"},
      {"persistent_per_kib", &P::persistent_per_kib, microseconds, persistent, "and each KiB of it"},
      {"persistent_flush", &P::persistent_flush, microseconds, persistent, "it writes its own files"},
      {"persistent_large_flush", &P::persistent_large_flush, microseconds, persistent,
       "the shared store writes, from 4 KiB"},
      {"quorum_per_message", &P::quorum_per_message, microseconds, quorum, "a quorum queue takes one in"},
      {"quorum_per_kib", &P::quorum_per_kib, microseconds, quorum, "and each KiB of it"},
      {"quorum_flush", &P::quorum_flush, microseconds, quorum, "the log writes and syncs a batch"},
      {"quorum_flush_per_message", &P::quorum_flush_per_message, microseconds, quorum, "and each message in it"},
      {"quorum_flush_per_kib", &P::quorum_flush_per_kib, microseconds, quorum, "and each KiB"},
      {"quorum_ack_flush", &P::quorum_ack_flush, microseconds, quorum | consumer, "a batch without messages"},
      {"classic_per_delivery", &P::classic_per_delivery, microseconds, classic | consumer, "a delivery and its ack"},
      {"classic_delivery_per_kib", &P::classic_delivery_per_kib, microseconds, classic | consumer,
       "and each KiB of it"},
      {"quorum_per_delivery", &P::quorum_per_delivery, microseconds, quorum | consumer, "a delivery and its ack"},
      {"quorum_delivery_per_kib", &P::quorum_delivery_per_kib, microseconds, quorum | consumer, "and each KiB of it"},
      {"auto_ack_ratio", &P::auto_ack_ratio, ratio, consumer, "what is left of a delivery without an ack"},
      {"pass_through_ratio", &P::pass_through_ratio, ratio, classic | consumer,
       "what is left of the work on a message that is never stored"},
      {"overlap_ratio", &P::overlap_ratio, ratio, consumer,
       "what is left when intake and deliveries overlap on idle cores"},
      {"parallelism", &P::parallelism, count, any, "how many queues a node can run at full speed"},
      {"fan_out_ratio", &P::fan_out_ratio, ratio, fan_out,
       "what each further queue adds to a publish, even on idle cores"}};
  return table;
}

}  // namespace brokersim
