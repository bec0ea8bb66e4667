#include "sim/scenario/release.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

namespace brokersim {
namespace {

constexpr const char* release_examples = "a RabbitMQ version such as 3.13, 4.2 or 4.3.1";

}  // namespace

Release::Release(std::string name) : name_(std::move(name)) {
  if (const auto match = core::match_version(name_)) {
    match_ = *match;
  } else if (!name_.empty()) {
    throw InputError(fmt::format("expected {}, got '{}'", release_examples, name_));
  }
}

// Only clusters that are created on 4.2 or later keep their metadata in Khepri by default. Mnesia loses transient
// exchanges in a restart.
core::BrokerConfig Release::limits() const {
  core::BrokerConfig limits = core::limits_of(match_.version);
  limits.has_khepri &= !is_older(name_, {4, 2, 0});
  return limits;
}

std::array<int, 3> Release::numbers() const {
  std::array<int, 3> parts{};
  std::istringstream text(name());
  for (int& part : parts) {
    (text >> part).ignore();
  }
  return parts;
}

bool is_older(const std::string& release, const std::array<int, 3>& other) {
  return core::match_version(release) && Release(release).numbers() < other;
}

std::string Release::note() const {
  return match_.is_exact ? ""
                         : fmt::format(
                               "RabbitMQ {} is only approximated, by the rules of {}. The versions that are modelled "
                               "are 3.13, 4.2 and 4.3.",
                               name_, core::name_of(match_.version));
}

Format<std::string> release_format() {
  return {"text", [](const DocumentNode& node) {
            if (!core::match_version(read_text(node))) {
              throw expected(node, release_examples);
            }
            return node.text;
          }};
}

}  // namespace brokersim
