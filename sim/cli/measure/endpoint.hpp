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
  /// The system's certificates if empty.
  std::string ca_file;

  /// Fit to print.
  [[nodiscard]] std::string address() const { return host + ":" + std::to_string(port); }
};

/// Throws an InputError that repeats nothing of the URL. BROKERSIM_PASSWORD stands in for a password that it lacks.
Endpoint parse_url(std::string url);

}  // namespace brokersim::measure
