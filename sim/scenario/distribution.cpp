#include "sim/scenario/distribution.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <limits>
#include <numbers>

namespace brokersim {
namespace {

using Kind = Distribution::Kind;

class Generator {
 public:
  using result_type = std::uint64_t;

  explicit Generator(Dice dice) : state_(dice.bits()) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() { return mix(state_, drawn_++); }

 private:
  std::uint64_t state_;
  std::uint64_t drawn_ = 0;
};

Distribution read_distribution(const DocumentNode& node, const Format<std::int64_t>& unit, std::int64_t limit) {
  Distribution result{.limit = limit};
  if (node.kind != DocumentNode::Kind::map) {
    result.center = unit.parse(node);
    return result;
  }
  const auto shape = [&](std::string_view name, Kind kind, const Keys& parameters) -> Key {
    return {name, {}, unset, {}, [&result, kind, parameters](DocumentNode given) {
              result.kind = kind;
              if (given.kind == DocumentNode::Kind::list && given.items.size() == parameters.size()) {
                given.kind = DocumentNode::Kind::map;
                for (std::size_t index = 0; index < parameters.size(); ++index) {
                  given.items[index].key = parameters[index].name;
                }
              }
              if (parameters.size() == 1 && given.kind != DocumentNode::Kind::map) {
                parameters.front().read(given);
              } else {
                read_keys(given, parameters);
              }
            }};
  };
  const auto center = [&](std::string_view name) { return key(name, result.center, unit, required); };
  read_keys(node, {shape("exponential", Kind::exponential, {center("mean")}),
                   shape("uniform", Kind::uniform, {center("min"), key("max", result.spread, unit, required)}),
                   shape("normal", Kind::normal, {center("mean"), key("stddev", result.spread, unit, required)}),
                   shape("lognormal", Kind::lognormal,
                         {center("median"), key("sigma", result.spread, formats::number(0, 10), required)})});
  if (node.items.size() != 1) {
    throw node.error(node.key + ": give exactly one of exponential, uniform, normal and lognormal");
  }
  if (result.kind == Kind::uniform && result.spread < static_cast<double>(result.center)) {
    throw node.error(node.key + ": the maximum is below the minimum");
  }
  return result;
}

}  // namespace

double Distribution::mean() const {
  const auto middle = static_cast<double>(center);
  switch (kind) {
    case Kind::constant:
    case Kind::exponential: break;
    case Kind::uniform: return (middle + spread) / 2;
    case Kind::lognormal: return middle * std::exp(spread * spread / 2);
    case Kind::normal:
      // Draws below 0 count as 0.
      if (spread > 0) {
        const double ratio = middle / spread / std::numbers::sqrt2;
        return middle * std::erfc(-ratio) / 2 + spread * std::exp(-ratio * ratio) / std::sqrt(2 * std::numbers::pi);
      }
  }
  return middle;
}

std::int64_t Distribution::sample(Dice dice) const {
  Generator generator(dice);
  const auto scale = static_cast<double>(center);
  double value = scale;
  switch (kind) {
    case Kind::exponential: value *= boost::random::exponential_distribution<>()(generator); break;
    case Kind::uniform: value += (spread - scale) * dice.unit(); break;
    case Kind::normal: value += spread * boost::random::normal_distribution<>()(generator); break;
    case Kind::lognormal: value *= std::exp(spread * boost::random::normal_distribution<>()(generator)); break;
    case Kind::constant: break;
  }
  return std::llrint(std::clamp(value, 0.0, static_cast<double>(limit)));
}

bool is_distribution(const DocumentNode& node) {
  const auto has = [&](std::string_view shape) { return node.find(shape) != nullptr; };
  return node.items.size() == 1 && (has("exponential") || has("uniform") || has("normal") || has("lognormal"));
}

namespace formats {

Format<Distribution> random_time() {
  return {"random time", [](const DocumentNode& node) { return read_distribution(node, duration(), longest_span); }};
}

Format<Distribution> positive_random_time() {
  return {"random time", [](const DocumentNode& node) {
            const Distribution time = random_time().parse(node);
            if (time.center == 0 && (time.kind != Kind::uniform || time.spread == 0)) {
              throw node.error(node.key + ": must be above 0");
            }
            return time;
          }};
}

Format<Distribution> random_period() {
  return {"random time", [](const DocumentNode& node) {
            const Distribution time = random_time().parse(node);
            const auto center = static_cast<double>(time.center);
            if ((time.kind == Kind::uniform ? (center + time.spread) / 2 : center) < millisecond) {
              throw node.error(node.key + ": must be at least 1ms");
            }
            return time;
          }};
}

Format<Distribution> random_size() {
  return {"random size",
          [](const DocumentNode& node) { return read_distribution(node, size(), std::int64_t{1} << 31U); }};
}

}  // namespace formats
}  // namespace brokersim
