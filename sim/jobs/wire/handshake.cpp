// The part of an endpoint that opens the connection. It has no socket yet, so its answers take no time.
#include <amqp.h>
#include <amqp_framing.h>
#include <fmt/format.h>

#include "sim/jobs/wire/decode.hpp"
#include "sim/jobs/wire/endpoint.hpp"

namespace brokersim::wire {
namespace {

// Clients choose their behaviour by the product and its version.
core::Table server_properties(core::Version version) {
  core::Table capabilities;
  for (const char* name : {"publisher_confirms", "exchange_exchange_bindings", "basic.nack", "consumer_cancel_notify",
                           "connection.blocked", "consumer_priorities", "authentication_failure_close",
                           "per_consumer_qos", "direct_reply_to"}) {
    capabilities[name] = {true};
  }
  return {{"capabilities", {capabilities}},
          {"cluster_name", {"brokersim"}},
          {"copyright", {""}},
          {"information", {"This is brokersim, a simulator for tests. It stores nothing."}},
          {"platform", {"brokersim"}},
          {"product", {"RabbitMQ"}},
          {"version", {std::string(name_of(version)) + ".0"}}};
}

/// Gives the user and the password, or nothing for an unknown mechanism or a response that cannot be read.
std::optional<std::pair<std::string, std::string>> credentials_in(const StartOk& login, Pool& pool) {
  const std::string& response = login.response;
  if (login.mechanism == "ANONYMOUS") {
    return {{"guest", "guest"}};
  }
  if (login.mechanism == "PLAIN") {
    if (!response.starts_with('\0') || std::count(response.begin(), response.end(), '\0') != 2) {
      return std::nullopt;
    }
    const std::size_t password = response.rfind('\0');
    return {{response.substr(1, password - 1), response.substr(password + 1)}};
  }
  // The response is a table without its length.
  const std::size_t size = response.size();
  const std::string table =
      std::string{0, static_cast<char>(size >> 16U), static_cast<char>(size >> 8U), static_cast<char>(size)} + response;
  amqp_table_t decoded{};
  std::size_t offset = 0;
  if (login.mechanism != "AMQPLAIN" || flaw_in(table, "F") != Flaw::none ||
      amqp_decode_table(bytes_of(table), pool.get(), &decoded, &offset) != AMQP_STATUS_OK) {
    return std::nullopt;
  }
  const core::Table fields = table_of(decoded);
  const auto user = core::find_as<std::string>(fields, "LOGIN");
  const auto password = core::find_as<std::string>(fields, "PASSWORD");
  if (!user || !password) {
    return std::nullopt;
  }
  return {{*user, *password}};
}

}  // namespace

void Endpoint::greet(std::string_view protocol_header) {
  using namespace std::string_view_literals;
  constexpr std::string_view ours = "AMQP\0\0\x09\x01"sv;
  stage_ = Stage::start_ok;
  if (protocol_header != ours && protocol_header != "AMQP\x01\x01\0\x09"sv) {
    // Since 4.0, RabbitMQ offers AMQP 1.0 with SASL. A client that asks for just that must not take this for a yes.
    constexpr std::string_view newer = "AMQP\x03\x01\0\0"sv;
    const bool is_old = cluster_.scenario().broker.release.version() == core::Version::v3_13;
    output_ += is_old || protocol_header == newer ? ours : newer;
    stage(0, 0);
    end(Ending::close);
    return;
  }
  const core::Table properties = server_properties(cluster_.scenario().broker.release.version());
  frontage_.pool.recycle();
  amqp_connection_start_t start{0, 9, encodable(properties, frontage_.pool), bytes_of("PLAIN AMQPLAIN ANONYMOUS"),
                                bytes_of("en_US")};
  say(0, AMQP_CONNECTION_START_METHOD, &start);
}

void Endpoint::shake_hands(const Call& call) {
  if (const auto* login = call.as<StartOk>(); login != nullptr && stage_ == Stage::start_ok) {
    log_in(*login);
  } else if (const auto* tuning = call.as<TuneOk>(); tuning != nullptr && stage_ == Stage::tune_ok) {
    tune(*tuning);
  } else if (const auto* opening = call.as<ConnectionOpen>(); opening != nullptr && stage_ == Stage::open) {
    open(opening->vhost);
  } else if (stage_ != Stage::closing) {
    const auto* refusal = call.as<Refusal>();
    const bool is_unreadable = refusal != nullptr && refusal->error.code() != core::ReplyCode::command_invalid;
    throw core::AmqpError(is_unreadable ? unspoken : core::ReplyCode::channel_error,
                          "unexpected method in connection state opening");
  } else if (call.as<ConnectionClose>() != nullptr) {
    say(0, AMQP_CONNECTION_CLOSE_OK_METHOD);
  } else if (call.as<ConnectionCloseOk>() != nullptr) {
    end(Ending::close);
  }
}

bool Endpoint::has_capability(std::string_view name) const {
  const core::Value* capabilities = core::find(client_properties_, "capabilities");
  const core::Table* table = capabilities != nullptr ? capabilities->as<core::Table>() : nullptr;
  return table != nullptr && core::find_as<bool>(*table, name).value_or(false);
}

void Endpoint::log_in(const StartOk& login) {
  client_properties_ = login.client_properties;
  const auto credentials = credentials_in(login, frontage_.pool);
  const auto known = credentials ? frontage_.passwords.find(credentials->first) : frontage_.passwords.end();
  if (credentials && known != frontage_.passwords.end() && known->second == credentials->second) {
    user_ = known->first;
    stage_ = Stage::tune_ok;
    const Time heartbeat = std::min<Time>((cluster_.scenario().broker.heartbeat + second - 1) / second, UINT16_MAX);
    amqp_connection_tune_t proposal{most_channels, largest_frame, static_cast<std::uint16_t>(heartbeat)};
    say(0, AMQP_CONNECTION_TUNE_METHOD, &proposal);
  } else if (credentials && has_capability("authentication_failure_close")) {
    method_under_way_ = 0;
    throw core::AmqpError(core::ReplyCode::access_refused, "Login was refused using authentication mechanism " +
                                                               login.mechanism +
                                                               ". For details see the broker logfile.");
  } else {
    end(Ending::close);
  }
}

void Endpoint::tune(const TuneOk& tuning) {
  if (tuning.frame_max < smallest_frame_max() || tuning.frame_max > largest_frame || tuning.channel_max == 0 ||
      tuning.channel_max > most_channels) {
    end(Ending::close);
    return;
  }
  tuning_ = tuning;
  stage_ = Stage::open;
}

void Endpoint::open(const std::string& vhost) {
  if (!cluster_.broker().vhosts().contains(vhost)) {
    throw core::AmqpError(core::ReplyCode::not_allowed, "vhost " + vhost + " not found");
  }
  if (cluster_.open_sockets().size() >= most_connections) {
    throw core::AmqpError(core::ReplyCode::not_allowed,
                          fmt::format("connection refused: node connection limit ({}) is reached", most_connections));
  }
  const auto turn = static_cast<core::NodeId>(frontage_.connections++ % cluster_.machines().size());
  Machine& machine = node_ ? cluster_.machines()[*node_] : cluster_.first_open_machine(turn);
  if (!machine.is_up || machine.stops_at != never) {
    end(Ending::reset);
    return;
  }
  amqp_connection_open_ok_t answer{};
  say(0, AMQP_CONNECTION_OPEN_OK_METHOD, &answer);
  stage_ = Stage::running;
  socket_ = &cluster_.accept(machine, *this, cluster_.broker().vhost(vhost), 0,
                             cluster_.scenario().dice().with("socket").with(frontage_.connections));
  socket_->listen_to(*this);
  socket_->slow_down(program_.slow_until, program_.slowness);
  if (machine.silent_until > cluster_.engine().now()) {
    socket_->freeze_broker(machine.silent_until);
  }
  program_.sockets.emplace_back(socket_,
                                core::find_as<std::string>(client_properties_, "connection_name").value_or(""));
  witness_->on_opened(*socket_);
}

// Until a client has logged in and tuned the connection, RabbitMQ tells it of no error but that of its login.
void Endpoint::turn_away(const core::AmqpError& error, MethodId cause) {
  if (stage_ == Stage::closing) {
    return;
  }
  if (error.code() == unspoken || (stage_ != Stage::open && error.code() != core::ReplyCode::access_refused)) {
    end(Ending::close);
    return;
  }
  method_under_way_ = cause;
  const std::string text = error.reply_text();
  encode(0, {.method = core::Frame::Method::connection_close, .reply_code = error.code(), .text = text});
}

}  // namespace brokersim::wire
