#include "sim/scenario/arrivals.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <cmath>
#include <sstream>

namespace brokersim {
namespace {

using Shape = Arrivals::Shape;

Arrivals read_arrivals(const Node& node) {
  using namespace formats;
  Arrivals rate;
  if (node.kind != Node::Kind::map) {
    rate.per_second = read_rate(node);
    return rate;
  }
  const Format<double> pace{"rate", read_rate};
  const Format<double> pace_or_rest{"rate", [](const Node& given) {
                                      return given.text == "0" || given.text.starts_with("0/") ? 0 : read_rate(given);
                                    }};
  const auto shape = [&](std::string_view name, Shape which, const std::function<void(const Node&)>& read) -> Key {
    return {name, {}, unset, {}, [&rate, which, read](const Node& given) {
              rate.shape = which;
              read(given);
            }};
  };
  const auto parameters = [](const Keys& keys) { return [keys](const Node& given) { read_keys(given, keys); }; };
  const auto read_times = [&](const Node& list) {
    for (Node item : items_of(list)) {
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

/// A bare number is in seconds, and may be a Unix time.
double read_moment(Node cell) {
  if (std::isalpha(static_cast<unsigned char>(cell.text.back())) != 0) {
    return to_seconds(read_duration(cell));
  }
  std::replace(cell.text.begin(), cell.text.end(), ',', '.');
  constexpr double latest = 1e11;
  return read_number(cell, 0, latest);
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

void Arrivals::read_recording(const std::string& text) {
  Node cell{.kind = Node::Kind::scalar, .key = "arrival", .where = {std::make_shared<const std::string>(file)}};
  std::string plain = boost::replace_all_copy(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text, "\r\n", "\n");
  std::replace(plain.begin(), plain.end(), '\r', '\n');
  std::istringstream lines(plain);
  std::vector<double> moments;
  bool may_be_title = true;
  while (std::getline(lines, cell.text)) {
    ++cell.where.line;
    boost::trim_if(cell.text,
                   [](char letter) { return std::string_view(" \t\";,").find(letter) != std::string_view::npos; });
    // A spreadsheet's errors, such as #N/A, are no comments.
    if (cell.text.empty() ||
        (cell.text.front() == '#' && std::isupper(static_cast<unsigned char>(cell.text[1])) == 0)) {
      continue;
    }
    if (std::exchange(may_be_title, false) && std::isalpha(static_cast<unsigned char>(cell.text.front())) != 0) {
      if (cell.text.find_first_of(",;\t") != std::string::npos) {
        throw cell.error("a list of arrivals has one column, of times");
      }
      continue;
    }
    moments.push_back(read_moment(cell));
  }
  if (moments.empty()) {
    throw InputError(file + " has no arrivals; it should have one time on each line");
  }
  std::sort(moments.begin(), moments.end());
  const double origin = moments.front() > to_seconds(longest_span) ? moments.front() : 0;
  for (const double moment : moments) {
    times.push_back(std::llrint(std::min(moment - origin, to_seconds(longest_span)) * second));
  }
}

Format<Arrivals> formats::arrivals() { return {"rate", read_arrivals}; }

}  // namespace brokersim
