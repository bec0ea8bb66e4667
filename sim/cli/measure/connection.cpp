#include "sim/cli/measure/connection.hpp"

#include <amqp_ssl_socket.h>
#include <amqp_tcp_socket.h>
#include <fmt/format.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "sim/formats/input/error.hpp"

namespace brokersim::measure {
namespace {

constexpr amqp_channel_t channel = 1;
constexpr const char* consumer_tag = "measure";
constexpr timeval answer_timeout{10, 0};

amqp_bytes_t bytes_of(std::string_view text) { return {text.size(), const_cast<char*>(text.data())}; }
std::string_view text_of(amqp_bytes_t bytes) { return {static_cast<const char*>(bytes.bytes), bytes.len}; }

amqp_field_value_t text_field(std::string_view text) { return {AMQP_FIELD_KIND_UTF8, {.bytes = bytes_of(text)}}; }
amqp_field_value_t number_field(std::int32_t number) { return {AMQP_FIELD_KIND_I32, {.i32 = number}}; }

template <typename Entries>
amqp_table_t table_of(Entries& entries) {
  return {static_cast<int>(entries.size()), entries.data()};
}

bool is_before_4(amqp_connection_state_t state) {
  const amqp_table_t* properties = amqp_get_server_properties(state);
  return std::any_of(properties->entries, properties->entries + properties->num_entries, [](const auto& entry) {
    return text_of(entry.key) == "version" && entry.value.kind == AMQP_FIELD_KIND_UTF8 &&
           text_of(entry.value.value.bytes).starts_with("3.");
  });
}

}  // namespace

Connection::Connection(const Endpoint& endpoint)
    : state_(amqp_new_connection(), amqp_destroy_connection), address_(endpoint.address()) {
  open_socket(endpoint);
  timeval timeout = answer_timeout;
  check(amqp_set_rpc_timeout(state_.get(), &timeout));
  std::array capabilities{
      amqp_table_entry_t{bytes_of("connection.blocked"), {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}},
      amqp_table_entry_t{bytes_of("consumer_cancel_notify"), {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}}};
  std::array properties{
      amqp_table_entry_t{bytes_of("connection_name"), text_field("brokersim measure")},
      amqp_table_entry_t{bytes_of("capabilities"), {AMQP_FIELD_KIND_TABLE, {.table = table_of(capabilities)}}}};
  const amqp_table_t table = table_of(properties);
  check(amqp_login_with_properties(state_.get(), endpoint.vhost.c_str(), 0, AMQP_DEFAULT_FRAME_SIZE, 0, &table,
                                   AMQP_SASL_METHOD_PLAIN, endpoint.user.c_str(), endpoint.password.c_str()));
  amqp_channel_open(state_.get(), channel);
  check_reply();
  socket_ = dup(amqp_get_sockfd(state_.get()));
}

Connection::~Connection() {
  // A polite close keeps warnings out of the broker's log, but a blocked connection would never answer.
  timeval timeout{1, 0};
  amqp_set_rpc_timeout(state_.get(), &timeout);
  amqp_connection_close(state_.get(), AMQP_REPLY_SUCCESS);
  close(socket_);
}

void Connection::open_socket(const Endpoint& endpoint) {
  amqp_socket_t* socket = endpoint.uses_tls ? amqp_ssl_socket_new(state_.get()) : amqp_tcp_socket_new(state_.get());
  if (socket == nullptr) {
    fail("cannot create a socket");
  }
  if (endpoint.uses_tls && endpoint.ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket)));
  } else if (endpoint.uses_tls && amqp_ssl_socket_set_cacert(socket, endpoint.ca_file.c_str()) != AMQP_STATUS_OK) {
    throw InputError("cannot read certificates from " + endpoint.ca_file);
  }
  timeval timeout = answer_timeout;
  if (const int status = amqp_socket_open_noblock(socket, endpoint.host.c_str(), endpoint.port, &timeout)) {
    const bool is_untrusted = status == AMQP_STATUS_SSL_PEER_VERIFY_FAILED;
    fail(fmt::format("cannot connect: {}{}", amqp_error_string2(status),
                     is_untrusted ? ". If a private authority signed its certificate, give --ca-file" : ""));
  }
}

void Connection::sever() const { shutdown(socket_, SHUT_RDWR); }

void Connection::declare_queue(const std::string& name, bool is_quorum) {
  constexpr std::int32_t expiry_ms = 120'000;
  const std::string nowhere = name + ".nowhere";
  std::vector<amqp_table_entry_t> arguments{
      {bytes_of("x-queue-type"), text_field(is_quorum ? "quorum" : "classic")},
      // The queue expires in case this process is killed and cannot delete it.
      {bytes_of("x-expires"), number_field(expiry_ms)},
      // These arguments override a policy that would dead-letter into the user's own queues.
      {bytes_of("x-dead-letter-exchange"), text_field("")},
      {bytes_of("x-dead-letter-routing-key"), text_field(nowhere)},
      // A profile describes one node; the simulation adds replication. A classic queue knows only the old name
      // before 4.0.
      {bytes_of(!is_quorum && is_before_4(state_.get()) ? "x-queue-master-locator" : "x-queue-leader-locator"),
       text_field("client-local")}};
  if (is_quorum) {
    arguments.push_back({bytes_of("x-quorum-initial-group-size"), number_field(1)});
  }
  amqp_queue_declare(state_.get(), channel, bytes_of(name), 0, /*durable=*/1, 0, 0, table_of(arguments));
  check_reply();
}

void Connection::delete_queue(const std::string& name) {
  amqp_queue_delete(state_.get(), channel, bytes_of(name), 0, 0);
  check_reply();
}

std::uint32_t Connection::ready_in(const std::string& queue) {
  const auto* reply =
      amqp_queue_declare(state_.get(), channel, bytes_of(queue), /*passive=*/1, 0, 0, 0, amqp_empty_table);
  check_reply();
  return reply->message_count;
}

void Connection::set_prefetch(int count) {
  amqp_basic_qos(state_.get(), channel, 0, static_cast<std::uint16_t>(count), 0);
  check_reply();
}

void Connection::select_confirms() {
  amqp_confirm_select(state_.get(), channel);
  check_reply();
}

void Connection::select_transactions() {
  amqp_tx_select(state_.get(), channel);
  check_reply();
}

void Connection::consume(const std::string& queue, bool acknowledges) {
  amqp_basic_consume(state_.get(), channel, bytes_of(queue), bytes_of(consumer_tag), 0, acknowledges ? 0 : 1, 0,
                     amqp_empty_table);
  check_reply();
}

void Connection::cancel() {
  amqp_basic_cancel(state_.get(), channel, bytes_of(consumer_tag));
  check_reply();
}

void Connection::prepare_message(const std::vector<std::string>& queues, int size, bool is_persistent) {
  targets_ = queues;
  body_.assign(static_cast<std::size_t>(size), 'x');
  properties_._flags = AMQP_BASIC_DELIVERY_MODE_FLAG;
  properties_.delivery_mode = is_persistent ? AMQP_DELIVERY_PERSISTENT : AMQP_DELIVERY_NONPERSISTENT;
  // RabbitMQ's BCC header fans out through the default exchange, so there is no exchange to leave behind.
  further_targets_.clear();
  for (std::size_t index = 1; index < targets_.size(); ++index) {
    further_targets_.push_back(text_field(targets_[index]));
  }
  if (!further_targets_.empty()) {
    const amqp_array_t array{static_cast<int>(further_targets_.size()), further_targets_.data()};
    header_ = {bytes_of("BCC"), {AMQP_FIELD_KIND_ARRAY, {.array = array}}};
    properties_._flags |= AMQP_BASIC_HEADERS_FLAG;
    properties_.headers = {1, &header_};
  }
}

void Connection::publish() {
  check(amqp_basic_publish(state_.get(), channel, amqp_empty_bytes, bytes_of(targets_.front()), 0, 0, &properties_,
                           bytes_of(body_)));
}

void Connection::commit() {
  amqp_maybe_release_buffers(state_.get());
  amqp_tx_commit(state_.get(), channel);
  check_reply();
}

void Connection::acknowledge(std::uint64_t tag) { check(amqp_basic_ack(state_.get(), channel, tag, 0)); }

std::optional<Arrival> Connection::receive(std::chrono::microseconds patience) {
  while (true) {
    amqp_maybe_release_buffers(state_.get());
    timeval timeout{patience.count() / 1'000'000, patience.count() % 1'000'000};
    amqp_frame_t frame{};
    const int status = amqp_simple_wait_frame_noblock(state_.get(), &frame, &timeout);
    if (status == AMQP_STATUS_TIMEOUT) {
      return std::nullopt;
    }
    check(status);
    if (frame.frame_type != AMQP_FRAME_METHOD) {
      continue;
    }
    const amqp_method_t& method = frame.payload.method;
    if (method.id == AMQP_BASIC_ACK_METHOD) {
      const auto* ack = static_cast<const amqp_basic_ack_t*>(method.decoded);
      return Arrival{ack->delivery_tag, ack->multiple != 0};
    }
    if (method.id == AMQP_BASIC_DELIVER_METHOD) {
      return Arrival{static_cast<const amqp_basic_deliver_t*>(method.decoded)->delivery_tag, false};
    }
    fail(method);
  }
}

void Connection::check(int status) const {
  if (status != AMQP_STATUS_OK) {
    fail(amqp_error_string2(status));
  }
}

void Connection::check(const amqp_rpc_reply_t& reply) const {
  if (reply.reply_type == AMQP_RESPONSE_SERVER_EXCEPTION) {
    fail(reply.reply);
  }
  if (reply.reply_type != AMQP_RESPONSE_NORMAL) {
    fail(amqp_error_string2(reply.library_error));
  }
}

void Connection::check_reply() const { check(amqp_get_rpc_reply(state_.get())); }

void Connection::fail(const std::string& reason) const { throw InputError(address_ + ": " + reason); }

void Connection::fail(const amqp_method_t& method) const {
  switch (method.id) {
    case AMQP_CONNECTION_CLOSE_METHOD:
      fail(std::string(text_of(static_cast<const amqp_connection_close_t*>(method.decoded)->reply_text)));
    case AMQP_CHANNEL_CLOSE_METHOD: {
      const auto* close = static_cast<const amqp_channel_close_t*>(method.decoded);
      fail(fmt::format(
          "{}{}", text_of(close->reply_text),
          close->reply_code == AMQP_NOT_FOUND ? "; does a policy give every queue a short `expires`?" : ""));
    }
    case AMQP_CONNECTION_BLOCKED_METHOD:
      fail(fmt::format("the broker has an alarm and blocks publishers: {}",
                       text_of(static_cast<const amqp_connection_blocked_t*>(method.decoded)->reason)));
    case AMQP_BASIC_NACK_METHOD: fail("the broker refused a message; does a policy limit the length of every queue?");
    default: fail(fmt::format("unexpected {}", amqp_method_name(method.id)));
  }
}

}  // namespace brokersim::measure
