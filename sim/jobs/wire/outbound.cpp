// The part of an endpoint that turns the broker's frames into bytes.
#include <amqp.h>
#include <amqp_framing.h>

#include <nlohmann/json.hpp>

#include "sim/formats/output/json.hpp"
#include "sim/jobs/wire/endpoint.hpp"
#include "sim/jobs/wire/properties.hpp"

namespace brokersim::wire {

void Endpoint::encode(core::Label channel, const core::Frame& frame) {
  using Is = core::Frame::Method;
  const bool is_answer = channel == channel_under_way_ || frame.method == Is::connection_close;
  const MethodId cause = is_answer && frame.reply_code != core::ReplyCode::connection_forced ? method_under_way_ : 0;
  if ((frame.method == Is::recover_ok && cause == AMQP_BASIC_RECOVER_ASYNC_METHOD) ||
      (frame.method == Is::cancel && !has_capability("consumer_cancel_notify"))) {
    return;
  }
  if (frame.method == Is::connection_close || frame.method == Is::connection_close_ok) {
    stage_ = Stage::closing;
    in_stage_for_ = 0;
  }
  if (frame.method == Is::channel_close || frame.method == Is::connection_close) {
    witness_->on_error(channel, frame);
  }
  if (frame.method == Is::channel_close) {
    told_[channel].awaits_close_ok = true;
  }
  if (frame.method == Is::connection_close && is_error_unspoken_) {
    end(Ending::close);
    return;
  }
  if (frame.method == Is::ack || frame.method == Is::nack) {
    encode_confirm(channel, frame);
    return;
  }
  const std::size_t from = output_.size();
  FrameWriter writer(output_, channel);
  writer.method(frame, cause);
  if (frame.message.content != nullptr) {
    encode_content(writer, frame);
  }
  stage(from, channel, frame);
}

// RabbitMQ says `multiple` in every nack, but in an ack only if publishes come in a burst. For the next tag in order,
// both forms mean the same.
void Endpoint::encode_confirm(core::Label channel, core::Frame frame) {
  std::uint64_t& confirmed = told_[channel].confirmed;
  const bool is_next = frame.tag == confirmed + 1;
  confirmed = is_next || frame.multiple ? frame.tag : confirmed;
  constexpr std::size_t ack_tail = 14;  // Its id, its fields and the end of its frame.
  const std::string_view unwritten = std::string_view(output_).substr(written_);
  const bool follows_ack = unwritten.size() >= ack_tail && number_in(unwritten.substr(unwritten.size() - ack_tail),
                                                                     sizeof(MethodId)) == AMQP_BASIC_ACK_METHOD;
  frame.multiple &= !is_next || follows_ack || frame.method == core::Frame::Method::nack;
  const std::size_t from = output_.size();
  FrameWriter(output_, channel).method(frame, 0);
  stage(from, channel, frame);
}

void Endpoint::encode_content(FrameWriter& writer, const core::Frame& frame) {
  const core::Content& content = *frame.message.content;
  const bool is_unchanged = content.is_as_published() && frame.delivery_count == 0 && frame.acquired_count == 0;
  if (!content.encoded_properties().empty()) {
    const std::string changed =
        is_unchanged
            ? ""
            : as_delivered(content,
                           content.broker_headers(frame.delivery_count, frame.acquired_count, frontage_.started_at),
                           frontage_.pool);
    writer.content(is_unchanged ? content.encoded_properties() : changed, content.body(), tuning_.frame_max);
    return;
  }
  // A described client published this, so the message gets its name as its id, and as a body unless it has one.
  core::Table properties = content.delivered_properties(frame.delivery_count, frame.acquired_count);
  std::string body = content.body();
  if (body.empty()) {
    const std::string name = cluster_.ledger().name_of(frame.message.ticket);
    properties["message_id"] = {name};
    properties["content_type"] = {"application/json"};
    body = Json{{"id", name}}.dump();
    body.resize(std::max<std::size_t>(body.size(), frame.message.size), ' ');
  }
  writer.content(encode_properties(properties, frontage_.pool), body, tuning_.frame_max);
}

void Endpoint::say(core::Label channel, MethodId id, void* fields) {
  const std::size_t from = output_.size();
  FrameWriter(output_, channel).method(id, fields);
  stage(from, channel);
}

void Endpoint::stage(std::size_t from, core::Label channel, std::optional<core::Frame> frame) {
  since_last_output_ = 0;
  if (socket_ == nullptr) {
    arrived_ = output_.size();
    on_news_();
    return;
  }
  if (frame) {
    frame->text = {};
  }
  staged_.push({output_.size() - from, channel, frame});
  socket_->send_encoded(first_staged_ + staged_.size() - 1, frame.value_or(core::Frame{}));
}

// A socket loses replies only together with all later ones, so this one is the first that is staged.
void Endpoint::on_reply(const Reply& reply) {
  assert(reply.tag == first_staged_);
  const Staged staged = staged_.pop();
  ++first_staged_;
  arrived_ += staged.size;
  if (staged.frame) {
    witness_->on_arrived(staged.channel, *staged.frame);
  }
  if (reply.has_message()) {
    unread_ += reply.bytes();
    cluster_.ledger().release(reply.message.ticket);
  }
  on_news_();
}

void Endpoint::on_undelivered(const Reply& reply) {
  witness_->on_lost(staged_[reply.tag - first_staged_].frame.value_or(core::Frame{}));
  cluster_.ledger().release(reply.message.ticket);
}

void Endpoint::mark_written(std::size_t bytes) {
  written_ += bytes;
  const std::int64_t read = written_ == arrived_ ? unread_ : std::min(unread_, static_cast<std::int64_t>(bytes));
  if (2 * written_ >= output_.size()) {
    output_.erase(0, written_);
    arrived_ -= std::exchange(written_, 0);
  }
  if (read > 0) {
    unread_ -= read;
    socket_->mark_read(read);
  }
}

void Endpoint::on_blocked(bool is_blocked) {
  if (stage_ == Stage::running && has_capability("connection.blocked")) {
    amqp_connection_blocked_t reason{bytes_of("low on memory or disk")};
    say(0, is_blocked ? AMQP_CONNECTION_BLOCKED_METHOD : AMQP_CONNECTION_UNBLOCKED_METHOD,
        is_blocked ? &reason : nullptr);
  }
}

}  // namespace brokersim::wire
