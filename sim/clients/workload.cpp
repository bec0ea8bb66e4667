#include "sim/clients/workload.hpp"

#include <cmath>
#include <limits>

namespace brokersim {

Workload::Workload(BrokerNode& node, const PublisherSpec& spec, std::uint32_t publisher, Dice dice, Time start)
    : ledger_(node.ledger()),
      bookkeeper_(node.bookkeeper()),
      spec_(spec),
      dice_(dice),
      class_dice_(dice.with("class")),
      first_kind_(static_cast<std::uint32_t>(ledger_.kind_count())),
      count_(spec.count.value_or(spec.until ? 0 : std::numeric_limits<std::uint64_t>::max())),
      until_(spec.until ? spec.until->draw(dice.with("until")) : 0),
      start_(start),
      next_due_(start) {
  double share = 0;
  for (const MessageClass& message : spec.classes) {
    share += *message.share;
    const core::Content& content =
        add_content(message, message.ttl ? std::optional(message.ttl->center) : std::nullopt);
    classes_.push_back({message, share, &content});
    bookkeeper_.plan(ledger_.add_kind(publisher, message.name), node.broker().vhost(spec.vhost), content,
                     message.must_reach);
  }
}

const core::Content& Workload::add_content(const MessageClass& message, std::optional<Time> ttl) {
  core::Table properties{{"headers", {message.headers}}, {"delivery_mode", {std::int64_t{message.persistent ? 2 : 1}}}};
  if (message.priority) {
    properties["priority"] = {*message.priority};
  }
  if (ttl) {
    properties["expiration"] = {std::to_string(*ttl / millisecond)};
  }
  return contents_.emplace_back(message.exchange, message.routing_key, std::move(properties));
}

Ticket Workload::produce() {
  const std::uint64_t number = ++produced_;
  std::uint32_t kind = first_kind_;
  if (classes_.size() > 1) {
    const auto drawn =
        std::upper_bound(classes_.begin(), classes_.end() - 1, class_dice_.with(number).unit(),
                         [](double unit, const Class& candidate) { return unit < candidate.cumulative_share; });
    kind += static_cast<std::uint32_t>(drawn - classes_.begin());
  }
  if (const auto& rate = spec_.rate) {
    seconds_due_ = rate->is_poisson
                       ? seconds_due_ - std::log(dice_.with("arrival").with(number).unit()) / rate->per_second
                       : static_cast<double>(number) / rate->per_second;
    next_due_ = start_ + std::llrint(std::min(seconds_due_ * second, 2 * static_cast<double>(longest_span)));
  }
  const Ticket ticket = ledger_.produce(kind, number);
  bookkeeper_.produced(ticket, kind);
  return ticket;
}

Request Workload::request_for(Ticket ticket) {
  const Record& record = ledger_[ticket];
  Class& kind = classes_[record.kind - first_kind_];
  const core::Content* content = kind.content;
  if (const auto& ttl = kind.spec.ttl; ttl && !ttl->is_constant()) {
    const Time drawn = ttl->draw(dice_.with("ttl").with(record.number));
    const core::Content*& variant = kind.variants[drawn / millisecond];
    content = variant = variant != nullptr ? variant : &add_content(kind.spec, drawn);
  }
  const auto size =
      static_cast<std::uint32_t>(kind.spec.size.draw_with([&] { return dice_.with("size").with(record.number); }));
  return {.kind = Request::Kind::publish, .mandatory = kind.spec.mandatory, .message = {content, size, ticket}};
}

}  // namespace brokersim
