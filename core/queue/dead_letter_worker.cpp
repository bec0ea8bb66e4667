#include "core/queue/dead_letter_worker.hpp"

#include "core/virtual_host.hpp"

namespace brokersim::core {
namespace {

constexpr std::size_t window = 32;

bool contains(const std::vector<Queue*>& queues, const Queue* queue) {
  return std::find(queues.begin(), queues.end(), queue) != queues.end();
}

}  // namespace

DeadLetterWorker::DeadLetterWorker(Runtime& runtime, Queue& source, Callback on_progress)
    : runtime_(runtime),
      source_(source),
      on_progress_(on_progress),
      retry_timer_(runtime, Callback::to<&DeadLetterWorker::retry>(this)) {}

void DeadLetterWorker::for_each_copy(const CopyVisitor& visit) const {
  bool all_blocked = sent_.size() == window;
  for (const auto& [sequence, attempt] : sent_) {
    const bool blocked = attempt.unconfirmed.empty();
    all_blocked = all_blocked && blocked;
    visit(attempt.letter.entry, blocked ? Place::undeliverable : Place::forwarding);
  }
  waiting_.for_each(
      [&](const Letter& letter) { visit(letter.entry, all_blocked ? Place::undeliverable : Place::forwarding); });
}

void DeadLetterWorker::take(const Entry& entry, DeathReason reason) {
  waiting_.push({entry, reason});
  bytes_ += weight_of(entry.message, runtime_.limits.weighs_properties);
  runtime_.host.observe(
      {.kind = Observation::Kind::dead_lettered, .reason = reason, .message = entry.message, .queue = &source_});
}

void DeadLetterWorker::fill_window() {
  while (!waiting_.empty() && sent_.size() < window) {
    send(next_sequence_, sent_.emplace(next_sequence_, Attempt{waiting_.pop()}).first->second);
    ++next_sequence_;
  }
  if (retry_timer_.due() == never) {
    retry_timer_.set(runtime_.now + runtime_.limits.dead_letter_retry_interval, BrokerTimer::Urgency::work);
  }
}

Message DeadLetterWorker::outgoing(const Letter& letter) const {
  Message message = letter.entry.message;
  message.content =
      &message.content->dead_lettered(source_.name(), letter.reason, *source_.settings().dead_letters,
                                      letter.entry.failures, runtime_.limits.continues_published_deaths, runtime_.now);
  return message;
}

void DeadLetterWorker::send(std::uint64_t sequence, Attempt& attempt) {
  const Message message = outgoing(attempt.letter);
  const Route& route = source_.vhost().route(*message.content);
  source_.announce_reroute(attempt.letter.entry.message, *message.content, route);
  for (Queue* target : route.queues) {
    if (contains(attempt.confirmed, target) || contains(attempt.unconfirmed, target) ||
        message.content->would_cycle_into(target->name())) {
      continue;
    }
    attempt.unconfirmed.push_back(target);
    attempt.sent_at = runtime_.now;
    attempt.was_refused = false;
    runtime_.host.observe(
        {.kind = Observation::Kind::forwarded, .message = message, .queue = target, .guard = &source_});
    runtime_.post(
        source_.node(), *target,
        {.kind = Command::Kind::enqueue, .guarded = true, .number = sequence, .message = message, .sender = this});
  }
}

void DeadLetterWorker::retry() {
  std::vector<std::uint64_t> done;
  for (auto& [sequence, attempt] : sent_) {
    if (attempt.sent_at != never && attempt.sent_at + runtime_.limits.dead_letter_retry_interval > runtime_.now) {
      continue;
    }
    const Route& route = source_.vhost().route(*outgoing(attempt.letter).content);
    if (route.entrance == Route::Entrance::missing) {
      continue;
    }
    if (route.queues.empty() && !attempt.confirmed.empty()) {
      done.push_back(sequence);
    } else {
      send(sequence, attempt);
    }
  }
  retry_timer_.set(runtime_.now + runtime_.limits.dead_letter_retry_interval, BrokerTimer::Urgency::work);
  for (const std::uint64_t sequence : done) {
    finish(sequence);
  }
}

void DeadLetterWorker::confirmed(std::uint64_t sequence, Queue& queue) {
  const auto found = sent_.find(sequence);
  if (found == sent_.end()) {
    return;
  }
  Attempt& attempt = found->second;
  std::erase(attempt.unconfirmed, &queue);
  if (queue.deleted()) {
    attempt.was_refused = true;
  } else if (attempt.unconfirmed.empty() && !attempt.was_refused) {
    finish(sequence);
  } else {
    attempt.confirmed.push_back(&queue);
  }
}

void DeadLetterWorker::refused(std::uint64_t sequence, Queue& queue) {
  if (const auto found = sent_.find(sequence); found != sent_.end()) {
    std::erase(found->second.unconfirmed, &queue);
    found->second.was_refused = true;
  }
}

void DeadLetterWorker::finish(std::uint64_t sequence) {
  const Message message = sent_.extract(sequence).mapped().letter.entry.message;
  bytes_ -= weight_of(message, runtime_.limits.weighs_properties);
  runtime_.host.observe(
      {.kind = Observation::Kind::left, .exit = Exit::released, .message = message, .queue = &source_});
  if (sent_.empty()) {
    retry_timer_.clear();
  }
  on_progress_();
}

void DeadLetterWorker::rewind() {
  Ring<Letter> letters;
  for (const auto& [sequence, attempt] : sent_) {
    letters.push(attempt.letter);
  }
  waiting_.for_each([&](const Letter& letter) { letters.push(letter); });
  waiting_ = std::move(letters);
  sent_.clear();
  retry_timer_.clear();
}

void DeadLetterWorker::clear() {
  waiting_.clear();
  sent_.clear();
  bytes_ = 0;
  retry_timer_.clear();
}

}  // namespace brokersim::core
