// The part of a subscription that subscribes, sets the prefetch, and deals with cancels and with a stop.

#include <fmt/format.h>

#include "sim/formats/output/text.hpp"
#include "sim/world/consumers/consumer.hpp"

namespace brokersim {

void Subscription::set_up(Socket& socket, core::Label channel) {
  if (!is_current(socket, channel)) {
    return;
  }
  for (Source& source : sources_) {
    source.state = State::unsubscribed;
  }
  if (!consumer_.refusal().empty() || instance_.shutdown().is_under_way()) {
    return;
  }
  if (spec_.publishes_on_consuming_channel) {
    OnwardChannel::set_up(socket, channel);
  }
  for (Source& source : sources_) {
    if (source.feed->is_in_use()) {
      source.feed->find_queue(socket.node());
    }
  }
  const auto is_missing = [](const Source& source) { return source.feed->is_in_use() && source.feed->is_missing(); };
  const auto is_there = [](const Source& source) { return source.feed->is_in_use() && !source.feed->is_missing(); };
  const auto missing = std::find_if(sources_.begin(), sources_.end(), is_missing);
  failed_tries_ = std::exchange(tried_on_, &socket) == &socket ? failed_tries_ : 0;
  const bool makes_do = spec_.missing_queue && failed_tries_ + 1 >= spec_.missing_queue->attempts &&
                        std::any_of(sources_.begin(), sources_.end(), is_there);
  if (missing != sources_.end() && !makes_do) {
    // Clients declare all their queues before they subscribe to any, so the error comes before the first delivery.
    subscribe(socket, channel, *missing);
    return;
  }
  failed_tries_ = 0;
  subscribed_at_ = now();
  prefetch_ = wanted_prefetch();
  socket.set_up(channel, core::method::Qos{.prefetch_count = prefetch_, .global = consumer_.has_global_prefetch()});
  for (Source& source : sources_) {
    if (is_missing(source)) {
      source.state = State::skipped;
    } else if (is_there(source)) {
      subscribe(socket, channel, source);
    }
  }
  if (missing != sources_.end()) {
    schedule_recheck();
  }
}

std::vector<Errand> Subscription::errands(const Request& request) const {
  if (request.kind != Request::Kind::open_channel) {
    return {};
  }
  std::vector<Errand> errands;
  for (const Errand::Kind kind : {Errand::Kind::declare, Errand::Kind::consume}) {
    for (const Source& source : sources_) {
      if (source.feed->is_in_use() && (kind == Errand::Kind::consume || spec_.redeclares)) {
        errands.push_back({kind, spec_.queues[source.feed->index()]});
      }
    }
  }
  return errands;
}

void Subscription::subscribe(Socket& socket, core::Label channel, Source& source) {
  const Feed& feed = *source.feed;
  if (!feed.is_modelled()) {
    return;
  }
  source.queue = &feed.queue();
  socket.poll(channel, feed.queue());
  if (!spec_.polls) {
    source.state = State::subscribed;
    socket.set_up(channel, core::method::Consume{.queue = feed.queue().name(),
                                                 .consumer_tag = std::to_string(feed.index()),
                                                 .no_ack = spec_.ack == AckMode::no_ack,
                                                 .arguments = {{"x-priority", {spec_.priority}}}});
  }
}

void Subscription::carry_out(Socket& socket, const Request& request) {
  if (request.kind == Request::Kind::qos) {
    socket.set_up(request.channel,
                  core::method::Qos{.prefetch_count = static_cast<std::uint16_t>(request.tag), .global = true});
  } else if (request.kind == Request::Kind::cancel) {
    socket.set_up(request.channel, core::method::Cancel{std::to_string(request.tag)});
  } else if (Source& source = sources_[request.tag]; is_current(socket, request.channel) && !is_winding_down()) {
    subscribe(socket, request.channel, source);
  }
}

bool Subscription::awaits_queue() const {
  const auto awaits = [&](const Source& source) {
    return source.feed->is_in_use() ? source.feed->awaits_queue() : spec_.missing_queue.has_value();
  };
  return spec_.missing_queue ? std::all_of(sources_.begin(), sources_.end(), awaits)
                             : std::any_of(sources_.begin(), sources_.end(), awaits);
}

// A new prefetch for each consumer would apply only to later subscriptions, so only a global one can grow. A count that
// basic.qos cannot carry is sent as 0, which is no limit.
std::uint16_t Subscription::wanted_prefetch() const {
  const bool grows = spec_.prefetch_grows && consumer_.has_global_prefetch();
  const std::size_t wanted = spec_.prefetch + (grows ? delayed_.size() : 0);
  return wanted <= std::numeric_limits<std::uint16_t>::max() ? static_cast<std::uint16_t>(wanted) : 0;
}

void Subscription::adjust_prefetch() {
  if (const std::uint16_t wanted = wanted_prefetch();
      wanted != prefetch_ && is_open() && process_.is_running() && consumer_.refusal().empty()) {
    prefetch_ = wanted;
    send({.kind = Request::Kind::qos, .tag = wanted});
  }
}

void Subscription::on_other_reply(const Reply& reply) {
  Source& source = sources_[reply.source];
  if (reply.method == core::Frame::Method::get_empty) {
    rest(0);
  } else if (source.state == State::cancelling) {
    source.state = State::unsubscribed;
  } else if (reply.method == core::Frame::Method::cancel && source.state == State::subscribed) {
    on_cancel(source);
  }
}

void Subscription::on_cancel(Source& source) {
  // A mirror would have taken over, and kept the consumer.
  if (cluster_.bookkeeper().is_mirrored(*source.queue)) {
    reopen();
    return;
  }
  ++consumer_.statistics().cancels;
  const std::string ailment = cluster_.ailment_of(*source.queue, socket_->node());
  const bool has_timed_out = ailment.empty() && source.queue->type() == core::QueueType::quorum &&
                             cluster_.broker().limits().times_out_each_delivery;
  source.cancellation = fmt::format("the broker cancelled its subscription at {} s", rounded(to_seconds(now())));
  source.cancellation += has_timed_out ? " (the consumer timeout)" : ailment.empty() ? "" : " (" + ailment + ")";
  switch (spec_.on_cancel) {
    case OnCancel::resubscribe: spec_.missing_queue ? replace() : reopen(); break;
    case OnCancel::resubscribe_when_idle: is_draining_ = true; break;
    case OnCancel::reconnect: process_.drop_connection(); break;
    case OnCancel::crash: exit_process({source.cancellation, "on_cancel: resubscribe"}); break;
    case OnCancel::ignore:
      // After a consumer timeout the broker would deliver again, but the library has forgotten the tag.
      source.state = State::dropped;
      send({.kind = Request::Kind::cancel, .tag = source.feed->index()});
      break;
  }
}

void Subscription::react_to_error() {
  const auto would_have_a_mirror = [&](const Source& source) {
    return source.feed->queue().is_down() && cluster_.bookkeeper().is_mirrored(source.feed->queue());
  };
  if (last_error().starts_with("NOT_FOUND") && std::any_of(sources_.begin(), sources_.end(), would_have_a_mirror)) {
    reopen();
    return;
  }
  if (spec_.missing_queue && last_error().starts_with("NOT_FOUND")) {
    on_missing_queue(*spec_.missing_queue);
    return;
  }
  const std::string closing =
      fmt::format("the broker closed its channel at {} s with {}", rounded(to_seconds(now())), last_error());
  constexpr const char* remedy = "on_channel_error: reopen";
  switch (spec_.on_channel_error) {
    case OnChannelError::reopen: reopen(); break;
    case OnChannelError::stop: depart({closing + ", and it opens no other", remedy}); break;
    case OnChannelError::crash:
      exit_process({closing, remedy});
      if (process_.is_alive()) {
        close(never);
      }
      break;
  }
}

void Subscription::on_missing_queue(const MissingQueueSpec& spec) {
  if (++failed_tries_ < spec.attempts) {
    close(spec.interval);
  } else if (spec.is_fatal) {
    instance_.stop_consuming({fmt::format("it gave up at {} s, after {} tries to subscribe had met {}",
                                          rounded(to_seconds(now())), failed_tries_, last_error()),
                              "missing_queue.fatal: false"});
  } else {
    reopen();
  }
}

void Subscription::exit_process(const Departure& why) {
  if (!instance_.shutdown().is_under_way() && !instance_.shutdown().give_up(spec_)) {
    last_words_ = {why.why + ", and its process has no restart left", why.remedy};
  }
}

void Subscription::depart(const Departure& why) {
  departure_ = why;
  close(forever);
}

// A look that is bound to find nothing needs no event, so that a queue which never comes back keeps no run alive.
void Subscription::schedule_recheck() {
  const Time period = spec_.missing_queue->recheck_every;
  const auto is_skipped = [](const Source& source) { return source.state == State::skipped; };
  const auto is_back = [&](const Source& source) { return is_skipped(source) && !source.feed->is_missing(); };
  if (std::any_of(sources_.begin(), sources_.end(), is_back)) {
    recheck_timer_.set(now() + period - (now() - subscribed_at_) % period);
  } else if (std::any_of(sources_.begin(), sources_.end(), is_skipped)) {
    cluster_.await_queues(Callback::to<&Subscription::schedule_recheck>(this));
  }
}

void Subscription::recheck() {
  for (Source& source : sources_) {
    if (source.state == State::skipped && !source.feed->is_missing() && is_open() && process_.is_running()) {
      source.state = State::subscribing;
      send({.kind = Request::Kind::consume, .tag = source.feed->index()});
    }
  }
  if (is_open() && !process_.is_lost()) {
    schedule_recheck();
  }
}

bool Subscription::is_winding_down() const { return is_draining_ || instance_.shutdown().is_under_way(); }

bool Subscription::takes_buffer() const {
  return !instance_.shutdown().is_under_way() || spec_.on_stop == OnStop::finish_buffer;
}

bool Subscription::expects_deliveries() const {
  const auto may_deliver = [](const Source& source) {
    return source.state == State::subscribed || source.state == State::cancelling;
  };
  return socket_ != nullptr && (is_getting_ || std::any_of(sources_.begin(), sources_.end(), may_deliver));
}

bool Subscription::is_at_rest() const {
  const bool has_more = takes_buffer() && (!buffer_.empty() || expects_deliveries());
  return !has_more &&
         std::all_of(workers_.begin(), workers_.end(), [](const Worker& worker) { return worker.batch().empty(); });
}

void Subscription::wind_down() {
  Shutdown& shutdown = instance_.shutdown();
  if (!process_.is_running()) {
    return;
  }
  if (shutdown.is_under_way() && spec_.on_stop == OnStop::close && socket_ != nullptr) {
    close(never);
  }
  for (Source& source : sources_) {
    if (source.state == State::subscribed && is_open()) {
      source.state = State::cancelling;
      send({.kind = Request::Kind::cancel, .tag = source.feed->index()});
    }
  }
  if (shutdown.is_under_way()) {
    shutdown.review();
  } else if (is_at_rest()) {
    spec_.missing_queue ? replace() : reopen();
  }
}

}  // namespace brokersim
