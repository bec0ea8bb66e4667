#pragma once

#include <nlohmann/json.hpp>

#include "core/broker.hpp"
#include "sim/formats/output/json.hpp"
#include "sim/scenario/scenario.hpp"

namespace brokersim::presets {

struct Origin {
  /// The kind is scenario, set, preset, spring, definitions, policy, version, connection or default.
  std::string kind;
  /// A file and line, or a name.
  std::string where{};
};

/// The values that `show` has found so far.
class Rows {
 public:
  explicit Rows(const Source& source) : source_(source) {}

  [[nodiscard]] Origin origin_of(const Location& where) const;
  /// `owner` is the path of the client, queue or section. A null `value` means that nothing is set.
  void add(const Path& owner, const std::string& key, Json value, const Origin& origin, const std::string& remark = {});
  void add(const Path& owner, const std::string& key, const DocumentNode& written);

  Json take() { return std::move(rows_); }

 private:
  const Source& source_;
  Json rows_ = Json::array();
};

/// Writes the time as a scenario would, in the largest unit that fits.
std::string duration_text(Time time);

/// Where a default of the broker's comes from: the key of `broker` that sets it, or the version.
Origin origin_of_limit(const Rows& rows, const Source& source, const Scenario& scenario, std::string_view key);

/// Adds the exchanges, queues, bindings and policies, as they are in `broker`.
void add_topology(Rows& rows, const Source& source, const Scenario& scenario, const core::Broker& broker);

}  // namespace brokersim::presets
