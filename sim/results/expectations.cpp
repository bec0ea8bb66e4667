#include "sim/results/expectations.hpp"

#include <fmt/format.h>

#include <charconv>
#include <limits>

#include "sim/formats/output/json_object.hpp"
#include "sim/results/names.hpp"
#include "sim/world/ledger/cause.hpp"

namespace brokersim {
namespace {

std::vector<std::string> keys_in(const Json& value) {
  std::vector<std::string> keys;
  for (const auto& item : value.items()) {
    keys.push_back(item.key());
  }
  return value.is_structured() ? keys : std::vector<std::string>{};
}

/// Null if `value` has no such key, name or index.
const Json* part_of(const Json& value, const std::string& part) {
  if (value.is_array()) {
    for (const Json& item : value) {
      if (!part.empty() && item.contains("name") && item.at("name") == part) {
        return &item;
      }
    }
    std::size_t index = 0;
    std::from_chars(part.data(), part.data() + part.size(), index);
    return index < value.size() && std::to_string(index) == part ? &value[index] : nullptr;
  }
  const auto found = value.find(part);
  return found != value.end() ? &*found : nullptr;
}

std::vector<std::string> cause_names() {
  std::vector<std::string> names;
  for (std::size_t cause = 1; cause < cause_count; ++cause) {
    names.emplace_back(text_of(static_cast<Cause>(cause)).name);
  }
  return names;
}

Json check(const Expectation& expectation, const Json& result) {
  const Path path = full_path(expectation.path, result);
  const Json actual = value_at(expectation, result, "expect: ");
  const bool is_numeric = actual.is_number() || actual.is_null();
  if (!expectation.value && !is_numeric) {
    throw InputError(expectation.where,
                     "expect: " + to_string(path) + " is not a number, so it takes neither min nor max");
  }
  std::string wanted;
  bool passed = !actual.is_null();
  if (const auto& value = expectation.value) {
    wanted = value->text;
    if (path == Path{"outcome"}) {
      formats::read_choice(*value, {outcome_names.begin(), outcome_names.end()});
    }
    constexpr double largest = std::numeric_limits<double>::max();
    passed = !actual.is_null() && actual == (is_numeric            ? Json(read_number(*value, -largest, largest))
                                             : actual.is_boolean() ? Json(read_flag(*value))
                                                                   : Json(value->text));
  }
  if (expectation.min) {
    wanted = fmt::format("at least {}", *expectation.min);
    passed = passed && actual.get<double>() >= *expectation.min;
  }
  if (expectation.max) {
    wanted += fmt::format("{}at most {}", wanted.empty() ? "" : " and ", *expectation.max);
    passed = passed && actual.get<double>() <= *expectation.max;
  }
  return object_of(
      {{"path", to_string(path)}, {"expected", wanted}, {"actual", actual}, {"passed", passed}, {"implied", false}});
}

}  // namespace

Path full_path(const Path& path, const Json& result) {
  return path.size() == 1 && !result.contains(path.front()) ? Path{"messages", path.front()} : path;
}

Json value_at(const Expectation& expectation, const Json& result, const std::string& prefix) {
  const Path path = full_path(expectation.path, result);
  const Json* value = &result;
  for (const std::string& part : path) {
    // A cause that took nothing is not listed, and counts as 0.
    const bool is_cause = &part == &path.back() && path.size() == 2 &&
                          (path.front() == "lost_by_cause" || path.front() == "failed_by_cause");
    static const std::vector<std::string> causes = cause_names();
    if (is_cause && std::find(causes.begin(), causes.end(), part) != causes.end()) {
      return value->value(part, std::uint64_t{0});
    }
    // How long these lists are is known only after the run.
    if (value->is_array() &&
        (*(&part - 1) == "retry_schedule_ms" || path.front() == "waiting" || path.front() == "causes")) {
      const auto index = static_cast<std::size_t>(
          read_integer({.kind = DocumentNode::Kind::scalar, .key = "index", .text = part, .where = expectation.where},
                       0, formats::largest_int));
      if (index >= value->size()) {
        return {};
      }
    }
    const Json* inner = part_of(*value, part);
    if (inner == nullptr) {
      std::vector<std::string> keys = keys_in(*value);
      if (is_cause) {
        keys.insert(keys.end(), causes.begin(), causes.end());
      }
      if (expectation.path.size() == 1) {
        keys.insert(keys.end(), {"outcome", "virtual_seconds"});
      }
      throw InputError(expectation.where, prefix + fmt::format("the result has no '{}' in {}. {}", part,
                                                               to_string(path), suggest_part(part, keys)));
    }
    value = inner;
  }
  if (value->is_structured()) {
    throw InputError(expectation.where, prefix + fmt::format("{} is not a single value. {}", to_string(path),
                                                             suggestion("", keys_in(*value))));
  }
  return *value;
}

Json check_written(const Scenario& scenario, const Json& result) {
  Json checks = Json::array();
  if (scenario.expectations) {
    for (const Expectation& expectation : *scenario.expectations) {
      checks.push_back(check(expectation, result));
    }
  }
  return checks;
}

bool is_exceeded(const Expectation& expectation, const Json& actual) {
  constexpr double largest = std::numeric_limits<double>::max();
  return actual.is_number() &&
         actual.get<double>() > (expectation.value ? read_number(*expectation.value, -largest, largest)
                                                   : expectation.max.value_or(largest));
}

Detail detail_for_expectations(World& world) {
  return detail_needed(world, Detail::fates, [&](const Json& result) { check_written(world.scenario(), result); });
}

}  // namespace brokersim
