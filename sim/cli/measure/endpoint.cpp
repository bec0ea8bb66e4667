#include "sim/cli/measure/endpoint.hpp"

#include <amqp.h>

#include <cstdlib>

#include "core/support/pattern.hpp"
#include "sim/formats/input/error.hpp"

namespace brokersim::measure {

Endpoint parse_url(std::string url) {
  // This check is stricter than the library, which takes a missing host for localhost, and part of a password with a
  // slash for a host.
  static const Pattern form(R"(^amqps?://([^@/?#]*@)?([^@/?#:\[\]]+|\[[0-9a-fA-F:.]+\])(:\d+)?(/[^@/?#]*)?$)");
  const bool is_well_formed = form.found_in(url);
  const bool has_password = Pattern("://[^@]*:[^@]*@").found_in(url);
  amqp_connection_info parts{};
  amqp_default_connection_info(&parts);
  if (!is_well_formed || amqp_parse_url(url.data(), &parts) != AMQP_STATUS_OK) {
    // The scheme comes last, because what lies between a scheme and an @ is hidden as a password.
    throw InputError(
        "the URL must have USER:PASSWORD@HOST:PORT/VHOST, with any of : / @ ? # % in a part percent-encoded, after "
        "amqp://, or amqps:// for TLS. Only the host is required");
  }
  const char* password = has_password ? nullptr : std::getenv("BROKERSIM_PASSWORD");
  return {.host = parts.host,
          .port = parts.port,
          .vhost = *parts.vhost == '\0' ? "/" : parts.vhost,
          .user = parts.user,
          .password = password != nullptr ? password : parts.password,
          .uses_tls = parts.ssl != 0};
}

}  // namespace brokersim::measure
