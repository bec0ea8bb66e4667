#pragma once

#include <string>

namespace brokersim::measure {

struct Endpoint {
  std::string host;
  int port = 0;
  std::string vhost;
  std::string user;
  std::string password;
  bool uses_tls = false;
  /// If this is empty, the system's certificates are used.
  std::string ca_file;

  /// The address has no credentials, so it is safe to print.
  [[nodiscard]] std::string address() const { return host + ":" + std::to_string(port); }
};

/// Throws an InputError that repeats nothing of the URL. BROKERSIM_PASSWORD is used if the URL has no password.
Endpoint parse_url(std::string url);

}  // namespace brokersim::measure
