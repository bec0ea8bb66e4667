#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace brokersim::core {

enum class ReplyCode : std::uint16_t {
  none = 0,
  no_route = 312,
  connection_forced = 320,
  access_refused = 403,
  not_found = 404,
  resource_locked = 405,
  precondition_failed = 406,
  frame_error = 501,
  command_invalid = 503,
  channel_error = 504,
  unexpected_frame = 505,
  not_allowed = 530,
  not_implemented = 540,
  internal_error = 541,
};

/// Why the broker closes a channel or, from code 500 up, a connection.
class AmqpError : public std::runtime_error {
 public:
  AmqpError(ReplyCode code, const std::string& reason) : std::runtime_error(reason), code_(code) {}

  [[nodiscard]] ReplyCode code() const { return code_; }
  [[nodiscard]] bool closes_connection() const { return code_ >= ReplyCode::frame_error; }

  /// The name of the reply code followed by the reason, as clients log it.
  [[nodiscard]] std::string reply_text() const { return std::string(code_name()) + " - " + what(); }

 private:
  [[nodiscard]] const char* code_name() const {
    switch (code_) {
      case ReplyCode::connection_forced: return "CONNECTION_FORCED";
      case ReplyCode::access_refused: return "ACCESS_REFUSED";
      case ReplyCode::not_found: return "NOT_FOUND";
      case ReplyCode::resource_locked: return "RESOURCE_LOCKED";
      case ReplyCode::frame_error: return "FRAME_ERROR";
      case ReplyCode::command_invalid: return "COMMAND_INVALID";
      case ReplyCode::channel_error: return "CHANNEL_ERROR";
      case ReplyCode::unexpected_frame: return "UNEXPECTED_FRAME";
      case ReplyCode::not_allowed: return "NOT_ALLOWED";
      case ReplyCode::not_implemented: return "NOT_IMPLEMENTED";
      case ReplyCode::internal_error: return "INTERNAL_ERROR";
      default: return "PRECONDITION_FAILED";
    }
  }

  ReplyCode code_;
};

}  // namespace brokersim::core
