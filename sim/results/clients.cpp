#include "sim/results/clients.hpp"

#include "sim/formats/output/json_object.hpp"

namespace brokersim {
namespace {

double per_second(std::uint64_t count, Time start, Time end) {
  return end > start ? static_cast<double>(count) / to_seconds(end - start) : 0;
}

Json percentiles(const Histogram& histogram) {
  if (histogram.empty()) {
    return object_of({{"p50", Json()}, {"p99", Json()}, {"max", Json()}});
  }
  const std::vector<Time> found = histogram.quantiles(std::array{0.5, 0.99});
  return object_of({{"p50", to_milliseconds(found[0])},
                    {"p99", to_milliseconds(found[1])},
                    {"max", to_milliseconds(histogram.max())}});
}

template <typename Client>
std::uint64_t connections_lost(const Client& client) {
  std::uint64_t count = 0;
  for (const auto& instance : client.instances()) {
    count += instance.process().connections_lost();
  }
  return count;
}

Json describe_instances(const Consumer& consumer, Time end) {
  Json instances = Json::array();
  for (const ConsumerInstance& instance : consumer.instances()) {
    instances.push_back(
        object_of({{"handler_calls", instance.statistics().calls},
                   {"busy_workers", end > 0 ? to_seconds(instance.statistics().busy) / to_seconds(end) : 0}}));
  }
  return instances;
}

Json describe_classes(const Consumer& consumer, const Ledger& ledger) {
  const std::vector<Histogram>& latencies = consumer.statistics().latency_by_class;
  Json classes = Json::object();
  for (std::size_t index = 0; index < latencies.size(); ++index) {
    append(classes, ledger.names().classes[index],
           object_of({{"processed", latencies[index].size()}, {"latency_ms", percentiles(latencies[index])}}));
  }
  return classes;
}

}  // namespace

Json describe_publisher(const Publisher& publisher, const Ledger::Arrivals& arrivals, Time end, Detail detail) {
  const Publisher::Statistics& seen = publisher.statistics();
  const PublisherSpec& spec = publisher.spec();
  const Workload& workload = publisher.workload();
  const bool confirms = spec.confirm.strategy != Strategy::none;
  const Time last_answer_at = !confirms ? arrivals.last : seen.confirmed > 0 ? seen.last_confirmed_at : 0;
  const Time finished_at = publisher.is_done() ? std::max(seen.last_sent_at, last_answer_at) : end;
  std::uint64_t channel_errors = 0;
  for (const PublisherInstance& instance : publisher.instances()) {
    for (const auto& channel : instance.channels()) {
      channel_errors += channel->errors();
    }
  }
  Json figures = object_of(
      {{"strategy", name_of(spec.confirm.strategy)},
       {"throughput", per_second(confirms ? seen.confirmed : arrivals.count, seen.first_sent_at, finished_at)},
       {"offered", spec.rate ? spec.rate->mean_per_second(workload.issued())
                             : per_second(workload.produced(), seen.first_sent_at, finished_at)},
       {"confirm_latency_ms", percentiles(seen.confirm_latency)},
       {"publish_latency_ms", percentiles(seen.publish_latency)}});
  if (detail < Detail::actors) {
    return figures;
  }
  append(figures, {{"wait_ms", percentiles(seen.wait)},
                   {"longest_confirm_gap_ms", to_milliseconds(seen.longest_confirm_gap)},
                   {"retry_schedule_ms", seen.retries.milliseconds()},
                   {"produced", workload.produced()},
                   {"not_produced", workload.skipped()},
                   {"attempts", seen.attempts},
                   {"confirmed", seen.confirmed},
                   {"nacked", seen.nacked},
                   {"returned", seen.returned},
                   {"timed_out", seen.timed_out},
                   {"gave_up", seen.gave_up},
                   {"outbox_resends", seen.outbox_resends},
                   {"connections_lost", connections_lost(publisher)},
                   {"channel_errors", channel_errors}});
  return figures;
}

Json describe_consumer(const Consumer& consumer, const Ledger& ledger, Time end, Detail detail) {
  const Consumer::Statistics& seen = consumer.statistics();
  std::uint64_t channel_errors = 0;
  consumer.for_each_subscription([&](const Subscription& subscription) { channel_errors += subscription.errors(); });
  std::uint64_t restarts = 0;
  for (const ConsumerInstance& instance : consumer.instances()) {
    restarts += instance.process().breakdowns();
  }
  Json figures = object_of({{"queue", ledger.names().queues[consumer.feeds().front()->account()]},
                            {"throughput", per_second(seen.successes, seen.first_delivery_at, seen.last_finished_at)},
                            {"handler_calls", seen.calls},
                            {"handler_failures", seen.failures},
                            {"processed", seen.processed},
                            {"latency_ms", percentiles(seen.latency)}});
  if (consumer.feeds().size() > 1) {
    Json queues = Json::array();
    for (const Feed* feed : consumer.feeds()) {
      queues.push_back(ledger.names().queues[feed->account()]);
    }
    append(figures, "queues", std::move(queues));
  }
  if (detail < Detail::actors) {
    return figures;
  }
  append(figures, {{"queue_wait_ms", percentiles(seen.queue_wait)},
                   {"client_wait_ms", percentiles(seen.client_wait)},
                   {"peak_calls_per_second", seen.call_rate.peak()},
                   {"retry_schedule_ms", seen.retries.milliseconds()},
                   {"max_buffered", seen.max_buffered},
                   {"redelivered", seen.redelivered},
                   {"deduplicated", seen.deduplicated},
                   {"republished", seen.republished},
                   {"stale_tags", seen.stale_tags},
                   {"breakdowns", restarts},
                   {"connections_lost", connections_lost(consumer)},
                   {"channel_errors", channel_errors},
                   {"cancels", seen.cancels},
                   {"interrupted_calls", seen.interrupted_calls},
                   {"instances", describe_instances(consumer, end)},
                   {"classes", describe_classes(consumer, ledger)}});
  return figures;
}

Json describe_downstream(const Downstream& downstream) {
  const Downstream::Statistics& seen = downstream.statistics();
  return {{"calls", seen.calls},
          {"refused", seen.refused},
          {"timed_out", seen.timed_out},
          {"peak_calls_per_second", seen.rate.peak()},
          {"longest_wait_ms", to_milliseconds(seen.longest_wait)}};
}

}  // namespace brokersim
