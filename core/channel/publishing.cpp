#include <utility>

#include "core/channel/channel.hpp"
#include "core/virtual_host.hpp"

namespace brokersim::core {

void Channel::handle(const method::Publish& method) {
  const Route& route = vhost_.route(*method.message.content);
  if (method.immediate || route.entrance != Route::Entrance::open || !method.message.content->defect().empty() ||
      method.message.size > runtime_.limits.max_message_size) [[unlikely]] {
    runtime_.host.observe({.kind = Observation::Kind::abandoned, .exit = Exit::refused, .message = method.message});
    throw refusal_of(method, route);
  }
  if (transaction_) {
    add_to_transaction(method, route);
  } else {
    dispatch(method, route, is_confirming_ ? next_sequence_++ : 0);
  }
}

void Channel::add_to_transaction(const method::Publish& method, const Route& route) {
  std::vector<Route>& routes = transaction_->routes;
  if (routes.empty() || routes.back() != route) {
    routes.push_back(route);
  }
  transaction_->publishes.push_back({method, next_sequence_++, routes.size() - 1});
}

AmqpError Channel::refusal_of(const method::Publish& method, const Route& route) const {
  const Content& content = *method.message.content;
  if (method.immediate) {
    return {ReplyCode::not_implemented, "immediate=true"};
  }
  if (method.message.size > runtime_.limits.max_message_size) {
    return {ReplyCode::precondition_failed, "message size " + std::to_string(method.message.size) +
                                                " is larger than configured max size " +
                                                std::to_string(runtime_.limits.max_message_size)};
  }
  if (route.entrance == Route::Entrance::missing) {
    return vhost_.not_found("exchange", content.exchange());
  }
  if (route.entrance == Route::Entrance::internal) {
    return {ReplyCode::access_refused, "cannot publish to internal exchange '" + content.exchange() + "'"};
  }
  return {ReplyCode::precondition_failed, content.defect()};
}

void Channel::dispatch(const method::Publish& method, const Route& route, std::uint64_t sequence) {
  if (method.mandatory && !route.reaches_a_queue) {
    send({.method = Frame::Method::basic_return,
          .reply_code = ReplyCode::no_route,
          .tag = sequence,
          .message = method.message,
          .text = "NO_ROUTE"});
  }
  runtime_.host.observe({.kind = Observation::Kind::published, .message = method.message, .route = &route});
  for (Queue* queue : route.queues) {
    Command command{.kind = Command::Kind::enqueue, .number = sequence, .message = method.message, .sender = this};
    if (queue->storage() == Queue::Storage::log && !knows(*queue)) [[unlikely]] {
      command.silent = !register_with(*queue);
    } else if (queue->node() != connection_.node && !knows_delegates_) [[unlikely]] {
      command.awaits_delegates = ask_for_delegates(*queue);
    }
    post(*queue, command);
  }
  if (sequence != 0) {
    confirms_.expect(sequence, route.queues.size());
    if (route.queues.empty()) {
      note_confirm_news();
    }
  }
}

bool Channel::register_with(Queue& queue) {
  const auto unanswering = std::find(unanswering_queues_.begin(), unanswering_queues_.end(), &queue);
  if (unanswering != unanswering_queues_.end()) {
    unanswering_queues_.erase(unanswering);
    return false;
  }
  remember(queue);
  return true;
}

void Channel::confirmed(std::uint64_t sequence, Queue& queue) {
  if (runtime_.is_divided && runtime_.partition.separates(connection_.node, queue.node())) [[unlikely]] {
    keep_in_transit(sequence, queue);
    return;
  }
  confirms_.accept(sequence);
  note_confirm_news();
}

void Channel::refused(std::uint64_t sequence, Queue& queue) {
  // RabbitMQ overlooks a quorum queue's refusal during a commit, which then succeeds without the message.
  if (transaction_ && queue.type() == QueueType::quorum) {
    confirms_.abandon(sequence);
  } else {
    confirms_.refuse(sequence);
  }
  note_confirm_news();
}

void Channel::note_confirm_news() {
  if (!std::exchange(has_confirm_news_, true)) {
    runtime_.confirming.push_back(this);
  }
}

void Channel::send_confirms() {
  has_confirm_news_ = false;
  if (!transaction_) {
    confirms_.report([this](const Frame& frame) { send(frame); });
    return;
  }
  if (!transaction_->is_committing || !confirms_.all_decided()) {
    return;
  }
  transaction_->is_committing = false;
  if (confirms_.has_nacks()) {
    fail({ReplyCode::precondition_failed, "partial tx completion"});
  } else {
    confirms_.forget_news();
    reply(Frame::Method::tx_commit_ok);
  }
}

void Channel::throttle(bool on) {
  if (on) {
    ++throttling_queues_;
  } else if (--throttling_queues_ == 0 && is_open_) {
    runtime_.host.unthrottle(connection_.label);
  }
}

void Channel::handle(const method::ConfirmSelect& method) {
  if (transaction_) {
    throw AmqpError(ReplyCode::precondition_failed, "cannot switch from tx to confirm mode");
  }
  is_confirming_ = true;
  reply(Frame::Method::confirm_select_ok, method.no_wait);
}

void Channel::handle(const method::TxSelect& /*method*/) {
  if (is_confirming_) {
    throw AmqpError(ReplyCode::precondition_failed, "cannot switch from confirm to tx mode");
  }
  if (!transaction_) {
    transaction_ = Transaction{};
  }
  reply(Frame::Method::tx_select_ok);
}

Channel::Transaction& Channel::transaction() {
  if (!transaction_) {
    throw AmqpError(ReplyCode::precondition_failed, "channel is not transactional");
  }
  return *transaction_;
}

void Channel::handle(const method::TxCommit& /*method*/) {
  Transaction& open = transaction();
  for (const Transaction::Publish& publish : open.publishes) {
    dispatch(publish.method, open.routes[publish.route], publish.sequence);
  }
  for (Transaction::Settlement& settlement : open.settlements) {
    settle(settlement.deliveries, settlement.outcome, settlement.is_reject);
  }
  open.publishes.clear();
  open.routes.clear();
  open.settlements.clear();
  open.is_committing = true;
  note_confirm_news();
}

void Channel::handle(const method::TxRollback& /*method*/) {
  Transaction& open = transaction();
  abandon_publishes();

  std::vector<Unacked> deliveries;
  unacked_.for_each([&](std::uint64_t /*tag*/, const Unacked& delivery) { deliveries.push_back(delivery); });
  for (const Transaction::Settlement& settlement : open.settlements) {
    deliveries.insert(deliveries.end(), settlement.deliveries.begin(), settlement.deliveries.end());
  }
  std::sort(deliveries.begin(), deliveries.end(),
            [](const Unacked& left, const Unacked& right) { return left.tag < right.tag; });
  unacked_.clear();
  for (const Unacked& delivery : deliveries) {
    unacked_.append(delivery.tag, delivery);
  }
  open = {};
  reply(Frame::Method::tx_rollback_ok);
}

void Channel::abandon_publishes() {
  for_each_uncommitted([&](const Message& message) {
    runtime_.host.observe({.kind = Observation::Kind::abandoned, .message = message});
  });
}

void Channel::for_each_uncommitted(const std::function<void(const Message&)>& visit) const {
  if (transaction_) {
    for (const Transaction::Publish& publish : transaction_->publishes) {
      visit(publish.method.message);
    }
  }
}

}  // namespace brokersim::core
