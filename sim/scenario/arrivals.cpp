#include "sim/scenario/arrivals.hpp"

#include <cmath>

namespace brokersim {
namespace {

using Shape = Arrivals::Shape;

double read_rate_or_rest(DocumentNode node) {
  const std::size_t unit = node.text.find_first_not_of("0.");
  if (!node.text.starts_with('0') || (unit != std::string::npos && node.text[unit] != '/' && node.text[unit] != ' ')) {
    return read_rate(node);
  }
  if (unit != std::string::npos) {
    node.text.replace(0, unit, "1");
    read_rate(node);
  }
  return 0;
}

Arrivals read_arrivals(const DocumentNode& node) {
  using namespace formats;
  Arrivals rate;
  if (node.kind != DocumentNode::Kind::map) {
    rate.per_second = read_rate(node);
    return rate;
  }
  const Format<double> pace{"rate", read_rate};
  const Format<double> pace_or_rest{"rate", read_rate_or_rest};
  const auto shape = [&](std::string_view name, Shape which,
                         const std::function<void(const DocumentNode&)>& read) -> Key {
    return {name, {}, unset, {}, [&rate, which, read](const DocumentNode& given) {
              rate.shape = which;
              read(given);
            }};
  };
  const auto parameters = [](const Keys& keys) {
    return [keys](const DocumentNode& given) { read_keys(given, keys); };
  };
  const auto read_times = [&](const DocumentNode& list) {
    for (DocumentNode item : items_of(list)) {
      item.key = list.key;
      rate.times.push_back(read_duration(item));
    }
    std::sort(rate.times.begin(), rate.times.end());
  };
  read_keys(node, {shape("poisson", Shape::poisson, key("", rate.per_second, pace, required).read),
                   shape("burst", Shape::burst,
                         parameters({key("size", rate.burst_size, integer(1, largest_int), required),
                                     key("every", rate.span, positive_random_time(), required)})),
                   shape("ramp", Shape::ramp,
                         parameters({key("from", rate.initial_per_second, pace_or_rest, required),
                                     key("to", rate.per_second, pace_or_rest, required),
                                     key("over", rate.span.center, positive_duration(), required)})),
                   shape("at", Shape::recorded, read_times),
                   shape("file", Shape::recorded, key("", rate.file, text(), required).read)});
  if (node.items.size() != 1) {
    throw node.error("rate: give exactly one of poisson, burst, ramp, at and file");
  }
  if (rate.shape == Shape::ramp && rate.per_second + rate.initial_per_second == 0) {
    throw node.error("rate: a ramp from 0 to 0 has no messages");
  }
  return rate;
}

}  // namespace

double Arrivals::uneven_seconds_of(std::uint64_t index, double previous, Dice dice) const {
  switch (shape) {
    case Shape::poisson:
      return index == 0 ? 0 : previous - std::log(dice.with("arrival").with(index).unit()) / per_second;
    case Shape::burst:
      return index == 0 || index % burst_size != 0
                 ? previous
                 : previous + to_seconds(std::max<Time>(1, span.draw(dice.with("arrival").with(index))));
    case Shape::ramp: return ramp_seconds_of(static_cast<double>(index));
    default: return index < times.size() ? to_seconds(times[index]) : to_seconds(never);
  }
}

// The time at which the area under the rate is `index`.
double Arrivals::ramp_seconds_of(double index) const {
  const double length = to_seconds(span.center);
  const double within = (initial_per_second + per_second) / 2 * length;
  if (index >= within) {
    return per_second > 0 ? length + (index - within) / per_second : to_seconds(never);
  }
  const double slope = (per_second - initial_per_second) / length;
  const double reached = std::sqrt(initial_per_second * initial_per_second + 2 * slope * index);
  return index == 0 ? 0 : 2 * index / (initial_per_second + reached);
}

double Arrivals::mean_per_second(std::uint64_t count) const {
  if (shape == Shape::burst) {
    return static_cast<double>(burst_size) / to_seconds(std::max<Time>(1, span.center));
  }
  if (shape == Shape::even || shape == Shape::poisson) {
    return per_second;
  }
  if (count < 2) {
    return 1;
  }
  const double seconds = seconds_of(count - 1, 0, Dice(0));
  return static_cast<double>(count - 1) / std::max(seconds, to_seconds(1));
}

Format<Arrivals> formats::arrivals() { return {"rate", read_arrivals}; }

}  // namespace brokersim
