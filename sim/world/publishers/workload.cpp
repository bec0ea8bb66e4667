#include "sim/world/publishers/workload.hpp"

#include <cmath>
#include <limits>

namespace brokersim {

Workload::Workload(Cluster& cluster, const PublisherSpec& spec, std::uint32_t publisher, Dice dice, Time start)
    : ledger_(cluster.ledger()),
      bookkeeper_(cluster.bookkeeper()),
      spec_(spec),
      dice_(dice),
      class_dice_(dice.with("class")),
      ids_(cluster.scenario().topology, cluster.broker(), spec.vhost),
      variants_(static_cast<std::uint32_t>(ids_.variants().size())),
      first_kind_(static_cast<std::uint32_t>(ledger_.kind_count())),
      count_(spec.count.value_or(spec.until ? 0 : std::numeric_limits<std::uint64_t>::max())),
      until_(spec.until ? spec.until->draw(dice.with("until")) : 0),
      start_(start),
      next_due_(start) {
  double share = 0;
  for (const MessageClass& message : spec.classes) {
    share += *message.share;
    for (const core::Table& ids : ids_.variants()) {
      const core::Content& content =
          add_content(message, ids, message.ttl ? std::optional(message.ttl->center) : std::nullopt);
      classes_.push_back({message, share, ids, &content});
      bookkeeper_.plan(ledger_.add_kind(publisher, message, spec.backlog_of.has_value()),
                       cluster.broker().vhost(spec.vhost), content, message.must_reach);
    }
  }
  for (const PublisherSpec::Run& run : spec.order) {
    run_ends_.push_back(run.count + (run_ends_.empty() ? 0 : run_ends_.back()));
  }
  schedule_next();
}

const core::Content& Workload::add_content(const MessageClass& message, const core::Table& ids,
                                           std::optional<Time> ttl) {
  core::Table properties{{"headers", {message.headers}}, {"delivery_mode", {std::int64_t{message.persistent ? 2 : 1}}}};
  properties.insert(ids.begin(), ids.end());
  if (message.priority) {
    properties["priority"] = {*message.priority};
  }
  if (ttl) {
    properties["expiration"] = {std::to_string(*ttl / millisecond)};
  }
  return contents_.emplace_back(message.exchange, message.routing_key, std::move(properties));
}

void Workload::schedule_next() {
  if (const auto& rate = spec_.rate) {
    seconds_due_ = rate->seconds_of(issued_, seconds_due_, dice_);
    next_due_ = start_ + std::llrint(std::min(seconds_due_ * second, static_cast<double>(forever)));
  }
}

std::uint32_t Workload::class_of(std::uint64_t number) const {
  if (!run_ends_.empty()) {
    const auto run = std::upper_bound(run_ends_.begin(), run_ends_.end(), (number - 1) % run_ends_.back());
    return spec_.order[static_cast<std::size_t>(run - run_ends_.begin())].message_class;
  }
  const auto drawn =
      std::upper_bound(classes_.begin(), classes_.end() - 1, class_dice_.with(number).unit(),
                       [](double unit, const Class& candidate) { return unit < candidate.cumulative_share; });
  return static_cast<std::uint32_t>(drawn - classes_.begin()) / variants_;
}

std::uint32_t Workload::variant_of(std::uint64_t number) const {
  constexpr double ids = 0x1p52;
  return ids_.variant_of(static_cast<std::uint64_t>(dice_.with("id").with(number).unit() * ids), ledger_.now());
}

void Workload::skip() {
  ++issued_;
  ++skipped_;
  schedule_next();
}

Ticket Workload::produce() {
  const std::uint64_t number = ++issued_;
  const std::uint32_t kind =
      first_kind_ + (classes_.size() > 1 ? class_of(number) * variants_ + (variants_ > 1 ? variant_of(number) : 0) : 0);
  schedule_next();
  const Ticket ticket = ledger_.produce(kind, number);
  bookkeeper_.produced(ticket, kind);
  return ticket;
}

const core::Content& Workload::with_random_ttl(Class& kind, std::uint64_t number) {
  const Time drawn = kind.spec.ttl.value_or(Distribution{}).draw(dice_.with("ttl").with(number));
  const core::Content*& variant = kind.variants[drawn / millisecond];
  variant = variant != nullptr ? variant : &add_content(kind.spec, kind.ids, drawn);
  return *variant;
}

Request Workload::request_for(Ticket ticket) {
  const Record& record = ledger_[ticket];
  Class& kind = classes_[record.kind - first_kind_];
  const core::Content* content = kind.content;
  if (const auto& ttl = kind.spec.ttl; ttl && !ttl->is_constant()) {
    content = &with_random_ttl(kind, record.number);
  }
  const auto size =
      static_cast<std::uint32_t>(kind.spec.size.draw_with([&] { return dice_.with("size").with(record.number); }));
  return {.kind = Request::Kind::publish, .mandatory = kind.spec.mandatory, .message = {content, size, ticket}};
}

}  // namespace brokersim
