#include "sim/jobs/test/receipts.hpp"

#include "sim/jobs/test/message_ids.hpp"

namespace brokersim::test {
namespace {

/// A search through bodies goes back this many messages.
constexpr std::size_t longest_look_back = 1000;

}  // namespace

Receipts::Receipts(Cluster& cluster, int consumer, Identities& identities)
    : cluster_(cluster),
      ledger_(cluster.ledger()),
      marks_(cluster.scenario().marks),
      consumer_(consumer),
      identities_(identities) {}

Receipts::Receipt& Receipts::add(const core::Frame& delivery) {
  const Ticket ticket = delivery.message.ticket;
  const Leg leg = ledger_.leg_of(delivery.message, cluster_.accounts().of(*delivery.queue));
  const auto [place, is_new] = by_leg_.try_emplace({ticket, leg}, all_.size());
  if (is_new) {
    ledger_.hold(ticket);
    all_.push_back({ticket, leg, delivery.message.content, delivery.queue});
    unmarked_.insert(place->second);
    std::vector<std::string> ids = ids_of(*delivery.message.content);
    ids.push_back(identities_.marks.contains(ticket) ? identities_.marks.at(ticket) : ledger_.name_of(ticket));
    for (const std::string& id : std::set(ids.begin(), ids.end())) {
      by_id_[id].push_back(place->second);
    }
  }
  Receipt& receipt = all_[place->second];
  // A copy that has come round again, as for a retry, has to be finished or passed on in its turn.
  if (Debt& debt = ledger_.debt(ticket, leg);
      std::exchange(receipt.content, delivery.message.content) != delivery.message.content && !debt.is_processed) {
    debt.was_sent_onward = receipt.is_acked = false;
    receipt.marks = 0;
    receipt.deliveries = 0;
    unmarked_.insert(place->second);
  }
  ++receipt.deliveries;
  receipt.no_ack = delivery.no_ack;
  ledger_.note(Event::delivered, ticket, leg.account, consumer_);
  return receipt;
}

void Receipts::on_lost(const core::Frame& delivery) {
  if (delivery.no_ack) {
    ledger_.drop(delivery.message.ticket, ledger_.leg_of(delivery.message, cluster_.accounts().of(*delivery.queue)),
                 Cause::auto_ack, consumer_);
  }
}

void Receipts::on_acked(Receipt& receipt) {
  receipt.is_acked = true;
  receipt.is_orphan = receipt.is_written_off = false;
  if (!marks_.processed) {
    ledger_.take_on_trust(receipt.ticket, receipt.leg);
  }
}

bool Receipts::on_processed(const std::string& id) {
  std::vector<std::size_t>& candidates = by_id_[id];
  const auto is_unmarked = [&](std::size_t index) { return all_[index].marks == 0; };
  const auto is_marked_otherwise = [&](std::size_t index) {
    return identities_.marks.contains(all_[index].ticket) && (!candidates.empty() || !is_distinctive(id));
  };
  const auto fits = [&](std::size_t index) {
    return !is_marked_otherwise(index) && identities_.mentions(*all_[index].content, id);
  };
  auto chosen = std::find_if(candidates.begin(), candidates.end(), is_unmarked);
  if (chosen == candidates.end()) {
    chosen = std::find_if(candidates.begin(), candidates.end(),
                          [&](std::size_t index) { return all_[index].marks < all_[index].deliveries; });
  }
  if (chosen == candidates.end()) {
    if (const auto found = std::find_if(unmarked_.begin(), unmarked_.end(), fits); found != unmarked_.end()) {
      candidates.push_back(*found);
      if (!identities_.knows_key() && std::count_if(unmarked_.begin(), unmarked_.end(), fits) == 1) {
        identities_.learn_key(*all_[*found].content, id);
      }
    }
    if (candidates.empty()) {
      return false;
    }
    chosen = candidates.end() - 1;
  }
  Receipt& receipt = all_[*chosen];
  ++receipt.marks;
  unmarked_.erase(*chosen);
  telling_queues_.insert(receipt.leg.account);
  marked_queues_.insert(receipt.leg.account);
  ledger_.succeed(receipt.ticket, receipt.leg, consumer_, ledger_.debt(receipt.ticket, receipt.leg).was_sent_onward);
  return true;
}

bool Receipts::on_failed(const std::string& id) {
  const std::vector<std::size_t>& candidates = by_id_[id];
  if (!candidates.empty()) {
    Receipt& receipt = all_[candidates.back()];
    receipt.has_failed = true;
    ledger_.fail(receipt.ticket, receipt.leg, consumer_, false);
  }
  return !candidates.empty();
}

Receipts::Receipt* Receipts::source_of(const core::Content& content) {
  Receipt* source = nullptr;
  for (const std::string& id : ids_of(content)) {
    if (const auto found = by_id_.find(id); source == nullptr && found != by_id_.end() && !found->second.empty()) {
      source = &all_[found->second.back()];
    }
  }
  for (std::size_t back = 1; source == nullptr && back <= std::min(all_.size(), longest_look_back); ++back) {
    Receipt& receipt = all_[all_.size() - back];
    const auto mark = identities_.marks.find(receipt.ticket);
    if (mark != identities_.marks.end()
            ? is_distinctive(mark->second) && identities_.mentions(content, mark->second)
            : !receipt.is_acked && !content.body().empty() && content.body() == receipt.content->body()) {
      source = &receipt;
    }
  }
  // What follows a reply is a new request, even with the same id.
  return source != nullptr && !is_temporary(*source->queue) ? source : nullptr;
}

std::optional<Ticket> Receipts::pass_on(const core::Content& content, const core::VirtualHost& vhost) {
  Receipt* source = source_of(content);
  if (source == nullptr || &source->queue->vhost() != &vhost) {
    return std::nullopt;
  }
  const bool has_new_key = content.routing_keys().front() != source->content->routing_keys().front();
  ledger_.paths().label(content, ledger_[source->ticket].kind, source->leg,
                        has_new_key ? Paths::Reason::new_event : Paths::Reason::success);
  // The work is not done until the copy is in a queue, whichever of the mark and the publish came first.
  if (Debt& debt = ledger_.debt(source->ticket, source->leg); debt.is_processed) {
    debt.is_processed = false;
    ledger_.timeline().add(Timeline::processed, ledger_.now(), -1);
  }
  ledger_.send_onward(source->ticket, source->leg, consumer_);
  source->was_moved |= content.body() == source->content->body();
  telling_queues_.insert(source->leg.account);
  return source->ticket;
}

bool Receipts::lacks_mark(const Receipt& receipt) const {
  return marks_.processed && receipt.is_acked && receipt.marks == 0 &&
         !ledger_.debt(receipt.ticket, receipt.leg).was_sent_onward;
}

// A reply needs no mark, and neither does a further step of a message that has one, unless the program gives such
// marks.
bool Receipts::owes_mark(const Receipt& receipt) const {
  const Record& record = ledger_[receipt.ticket];
  const bool is_described = ledger_.kind(record.kind).publisher < cluster_.scenario().publishers.size();
  if (!identities_.marks.empty() && !identities_.marks.contains(receipt.ticket) && !is_described) {
    return false;
  }
  const auto has_mark = [](const Debt& debt) { return debt.has_succeeded; };
  return telling_queues_.contains(receipt.leg.account) ||
         (!is_temporary(*receipt.queue) &&
          (receipt.leg.branch == 0 || std::none_of(record.debts.begin(), record.debts.end(), has_mark)));
}

void Receipts::write_off(Receipt& receipt) {
  if (!std::exchange(receipt.is_written_off, true)) {
    ledger_.drop(receipt.ticket, receipt.leg,
                 receipt.no_ack       ? Cause::auto_ack
                 : receipt.has_failed ? Cause::failure_acked
                                      : Cause::early_ack,
                 consumer_);
  }
}

void Receipts::on_process_ended() {
  for (const std::size_t index : unmarked_) {
    all_[index].is_orphan = all_[index].is_acked;
  }
}

void Receipts::write_off_orphans() {
  for (const std::size_t index : unmarked_) {
    if (Receipt& receipt = all_[index]; receipt.is_orphan && lacks_mark(receipt) && owes_mark(receipt)) {
      write_off(receipt);
    }
  }
}

std::uint64_t Receipts::awaited_marks() const {
  return static_cast<std::uint64_t>(std::count_if(unmarked_.begin(), unmarked_.end(), [&](std::size_t index) {
    return !all_[index].is_orphan && !all_[index].has_failed && lacks_mark(all_[index]) && owes_mark(all_[index]);
  }));
}

std::uint64_t Receipts::conclude(bool may_go_on) {
  // A process that lived on, and marked nothing from a queue, may just not be in the habit.
  std::set<Account> silent_queues;
  for (const std::size_t index : unmarked_) {
    if (const Receipt& receipt = all_[index];
        lacks_mark(receipt) && !receipt.is_orphan && !telling_queues_.contains(receipt.leg.account)) {
      silent_queues.insert(receipt.leg.account);
    }
  }
  std::uint64_t doubtful = 0;
  for (const std::size_t index : unmarked_) {
    Receipt& receipt = all_[index];
    if (!lacks_mark(receipt)) {
      // What it published may be a mere event about a message whose work it then skipped.
      const bool is_only_named = receipt.is_acked && !receipt.was_moved && !receipt.has_failed &&
                                 ledger_.debt(receipt.ticket, receipt.leg).was_sent_onward;
      doubtful += is_only_named && marked_queues_.contains(receipt.leg.account) && !may_go_on ? 1 : 0;
      continue;
    }
    if (const bool owes = owes_mark(receipt); !owes || silent_queues.contains(receipt.leg.account)) {
      doubtful += owes ? 1 : 0;
      ledger_.take_on_trust(receipt.ticket, receipt.leg);
    } else if (may_go_on && !receipt.is_orphan) {
      ledger_.count_copy(receipt.ticket, receipt.leg, {PendingState::moving, Site::consumer}, true);
    } else {
      write_off(receipt);
    }
  }
  return doubtful;
}

}  // namespace brokersim::test
