#include "sim/jobs/show/show_rows.hpp"

#include <fmt/format.h>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/formats/output/json_object.hpp"
#include "sim/scenario/presets/library.hpp"
#include "sim/scenario/rabbitmq_conf.hpp"
#include "sim/scenario/traffic/load.hpp"

namespace brokersim::presets {

Origin Rows::origin_of(const Location& where) const {
  const std::string source = where.source ? *where.source : "";
  if (is_from_preset({.where = where})) {
    return {"preset", source.substr(source.find(' ') + 1)};
  }
  if (const std::optional<traffic::Evidence> evidence = traffic::evidence_at(where)) {
    return {evidence == traffic::Evidence::measured ? "traffic" : "assumed"};
  }
  if (where.line == 0) {
    return {"set", source.starts_with("--") ? source.substr(0, source.find(' ')) : source};
  }
  const auto is_in = [&](const DocumentNode* file) { return file != nullptr && file->where.source == where.source; };
  return {is_in(&source_.document())            ? "scenario"
          : is_in(source_.definitions())        ? "definitions"
          : is_in_rabbitmq_conf(source_, where) ? "config"
                                                : "spring",
          fmt::format("{}:{}", source, where.line)};
}

void Rows::add(const Path& owner, const std::string& key, Json value, const Origin& origin, const std::string& remark) {
  const std::string name = to_string(owner);
  rows_.push_back(object_of({{"path", name.empty() || key.starts_with('[') ? name + key : name + "." + key},
                             {"owner", name},
                             {"key", key},
                             {"value", std::move(value)},
                             {"origin", origin.kind},
                             {"where", origin.where.empty() ? Json() : Json(origin.where)},
                             {"remark", remark.empty() ? Json() : Json(remark)}}));
}

void Rows::add(const Path& owner, const std::string& key, const DocumentNode& written) {
  add(owner, key, json_of(read_value(written)), origin_of(written.where));
}

std::string duration_text(Time time) { return yaml::span(time, {.largest = hour}); }

Origin origin_of_limit(const Rows& rows, const Source& source, const Scenario& scenario, std::string_view key) {
  const DocumentNode broker = configured_broker(source);
  const DocumentNode* given = broker.find(key);
  return given != nullptr ? rows.origin_of(given->where)
                          : Origin{"version", name_of(scenario.broker.release.version())};
}

}  // namespace brokersim::presets
