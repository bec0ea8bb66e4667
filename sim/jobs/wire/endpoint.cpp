// The life of an endpoint: its frames, its timeouts and its end.
#include "sim/jobs/wire/endpoint.hpp"

#include <fmt/format.h>

namespace brokersim::wire {

Endpoint::Endpoint(Frontage& frontage, Program& program, std::optional<core::NodeId> node,
                   std::unique_ptr<Witness> witness, std::function<void()> on_news)
    : frontage_(frontage),
      cluster_(frontage.cluster),
      program_(program),
      node_(node),
      witness_(std::move(witness)),
      on_news_(std::move(on_news)) {
  tuning_.frame_max = smallest_frame_max();
}

Endpoint::~Endpoint() {
  if (socket_ != nullptr && is_finished()) {
    std::erase_if(program_.sockets, [&](const auto& each) { return each.first == socket_; });
    cluster_.release(*socket_);
  }
}

bool Endpoint::wants_input() const {
  constexpr std::size_t most_requests = 100'000;
  constexpr std::size_t most_output = std::size_t{256} << 20U;
  return socket_ == nullptr || !socket_->is_open_at_broker() ||
         (socket_->has_room() && socket_->requests_in_flight() < most_requests &&
          output_.size() - written_ < most_output);
}

void Endpoint::receive(std::string_view bytes) {
  if (input_.empty()) {
    input_ = bytes.substr(read_frames(bytes));
  } else {
    input_.erase(0, read_frames(input_.append(bytes)));
  }
  // Any bytes show that the client is alive, but only once they have got through the socket.
  if (socket_ != nullptr && !std::exchange(has_sign_of_life_in_flight_, true)) {
    socket_->send({.kind = Request::Kind::call});
  }
}

std::uint32_t Endpoint::smallest_frame_max() const {
  return cluster_.scenario().broker.release.version() == core::Version::v3_13 ? 4096 : 8192;
}

std::size_t Endpoint::read_frames(std::string_view bytes) {
  constexpr std::size_t protocol_header_bytes = 8;
  std::string_view rest = bytes;
  if (stage_ == Stage::protocol_header && rest.size() >= protocol_header_bytes) {
    greet(rest.substr(0, protocol_header_bytes));
    rest.remove_prefix(protocol_header_bytes);
  }
  while (stage_ != Stage::protocol_header && !is_out_of_step_ && rest.size() >= frame_head_bytes) {
    const auto type = static_cast<std::uint8_t>(rest.front());
    const auto channel = static_cast<core::Label>(number_in(rest.substr(1), 2));
    const std::size_t size = number_in(rest.substr(3), 4);
    // RabbitMQ lets the payload take all of frame_max, for clients that forget the frame around it.
    is_out_of_step_ = size > tuning_.frame_max;
    if (!is_out_of_step_ && rest.size() <= frame_head_bytes + size) {
      break;
    }
    method_under_way_ = 0;
    try {
      if (is_out_of_step_) {
        throw core::AmqpError(core::ReplyCode::frame_error,
                              fmt::format("{}: {{frame_too_large,{},{}}}", describe_frame(type, {}), size,
                                          tuning_.frame_max - frame_head_bytes - 1));
      }
      const std::string_view payload = rest.substr(frame_head_bytes, size);
      const char last = rest[frame_head_bytes + size];
      is_out_of_step_ = last != frame_end;
      rest.remove_prefix(frame_head_bytes + size + 1);
      if (is_out_of_step_) {
        throw core::AmqpError(core::ReplyCode::frame_error,
                              fmt::format("{}: {{invalid_frame_end_marker,{}}}", describe_frame(type, payload),
                                          static_cast<unsigned char>(last)));
      }
      read_frame(type, channel, payload);
    } catch (const core::AmqpError& error) {
      if (socket_ == nullptr) {
        turn_away(error, method_under_way_);
      } else if (!std::exchange(has_finished_sending_, true)) {
        send(0, {method_under_way_, Refusal{error}});
      }
    }
  }
  return is_out_of_step_ ? bytes.size() : bytes.size() - rest.size();
}

void Endpoint::end(Ending how) {
  ending_ = ending_ == Ending::none ? how : ending_;
  is_out_of_step_ |= socket_ == nullptr;
  on_news_();
}

void Endpoint::on_closed(bool is_reset) {
  if (!is_closed_in_order_) {
    witness_->on_broken(socket_->is_open_at_broker() ? Cause::black_hole : socket_->end_cause());
  }
  is_closed_in_order_ = true;
  end(is_reset ? Ending::reset : Ending::close);
}

void Endpoint::hang_up() {
  if (std::exchange(has_hung_up_, true) || socket_ == nullptr) {
    return;
  }
  socket_->leave();
  // A broker that has closed the connection, or cannot read from it, would never get to the end of the stream.
  if (stage_ == Stage::closing) {
    socket_->close_in_order();
  }
  if (!is_closed_in_order_ && !has_finished_sending_) {
    witness_->on_broken(socket_->end_cause());
  }
}

void Endpoint::pass_real_time(Time elapsed) {
  constexpr Time handshake_timeout = 10 * second;
  const Time closing_timeout = is_out_of_step_ ? 3 * second : 30 * second;
  in_stage_for_ += elapsed;
  if (stage_ != Stage::running && in_stage_for_ > (stage_ == Stage::closing ? closing_timeout : handshake_timeout)) {
    end(Ending::close);
  }
  const Time heartbeat = tuning_.heartbeat * second;
  if (stage_ != Stage::running || heartbeat == 0) {
    return;
  }
  since_last_output_ += elapsed;
  if (since_last_output_ >= heartbeat / 2 && socket_->is_open_at_broker() && !has_hung_up_) {
    const std::size_t from = output_.size();
    FrameWriter(output_, 0).heartbeat();
    stage(from, 0);
  }
  // The broker checks once in each timeout, and gives up after two checks in a row that find nothing.
  since_heartbeat_check_ += elapsed;
  if (since_heartbeat_check_ >= heartbeat) {
    since_heartbeat_check_ = 0;
    silent_checks_ = std::exchange(was_heard_, false) || socket_->is_blocked() ? 0 : silent_checks_ + 1;
    if (silent_checks_ >= 2) {
      socket_->miss_heartbeats();
    }
  }
}

}  // namespace brokersim::wire
