#include "sim/jobs/limit/quantity.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>

#include "sim/formats/input/keys.hpp"

namespace brokersim::limit {
namespace {

// A decade goes from 100 to 199 in steps of 1, to 498 in steps of 2, and to 995 in steps of 5.
constexpr Rung rungs_in_decade = 350;

double digits_on(Rung step) {
  return static_cast<double>(step < 100 ? 100 + step : step < 250 ? 2 * step : 5 * step - 750);
}

double step_of(double digits) { return digits < 200 ? digits - 100 : digits < 500 ? digits / 2 : (digits + 750) / 5; }

std::string plain(double number) { return fmt::format("{:.12g}", number); }

std::string bytes_text(double bytes) {
  for (const auto& [unit, size] : {std::pair{"TB", 1e12}, {"GB", 1e9}, {"MB", 1e6}, {"kB", 1e3}}) {
    if (bytes >= size) {
      return plain(bytes / size) + unit;
    }
  }
  return plain(bytes) + "B";
}

}  // namespace

std::optional<Quantity> Quantity::of_type(const std::string& type) {
  static const std::map<std::string, Kind> kinds{
      {"integer", Kind::integer},  {"number", Kind::number},      {"fraction", Kind::fraction}, {"time", Kind::time},
      {"random_time", Kind::time}, {"size", Kind::size},          {"random_size", Kind::size},  {"rate", Kind::rate},
      {"steady_rate", Kind::rate}, {"bandwidth", Kind::bandwidth}};
  const auto found = kinds.find(type);
  return found != kinds.end() ? std::optional(Quantity(found->second)) : std::nullopt;
}

const char* Quantity::name() const {
  constexpr std::array names{"integer", "number", "fraction", "time", "size", "rate", "bandwidth"};
  return names.at(static_cast<std::size_t>(kind_));
}

double Quantity::usual_value() const {
  switch (kind_) {
    case Kind::integer:
    case Kind::rate: return 100;
    case Kind::number:
    case Kind::time: return 1;
    case Kind::fraction: return 0.1;
    case Kind::size:
    case Kind::bandwidth: return 1e6;
  }
  return 1;
}

double Quantity::read(const DocumentNode& node) const {
  switch (kind_) {
    case Kind::integer: return static_cast<double>(read_integer(node, 0, formats::largest_count));
    case Kind::number: return read_number(node, 0, 1e15);
    case Kind::fraction: return read_fraction(node);
    case Kind::time: return to_seconds(read_duration(node));
    case Kind::size: return static_cast<double>(read_size(node));
    case Kind::rate: return read_rate(node);
    case Kind::bandwidth: return read_bandwidth(node);
  }
  return 0;
}

std::string Quantity::text_of(double value) const {
  switch (kind_) {
    case Kind::integer: return fmt::format("{:.0f}", value);
    case Kind::number:
    case Kind::fraction: return plain(value);
    case Kind::time: return value >= 1 || value == 0 ? plain(value) + "s" : plain(value * 1000) + "ms";
    case Kind::size: return bytes_text(std::round(value));
    case Kind::rate: return plain(value) + "/s";
    case Kind::bandwidth: return bytes_text(value) + "/s";
  }
  return "";
}

double Quantity::value_on(Rung rung) const {
  if (is_whole() || rung == 0) {
    return static_cast<double>(rung);
  }
  const double digits = digits_on((rung - 1) % rungs_in_decade);
  const auto exponent = static_cast<int>((rung - 1) / rungs_in_decade) + least_exponent() - 2;
  // A negative power of ten is not exact, so dividing gives the rounder number.
  const double value = exponent < 0 ? digits / std::pow(10, -exponent) : digits * std::pow(10, exponent);
  return kind_ == Kind::size ? std::round(value) : value;
}

Rung Quantity::rung_near(double value) const {
  value = std::min(value, 1e15);
  if (is_whole() || value == 0) {
    return std::llround(value);
  }
  const double exponent = std::floor(std::log10(value));
  const Rung step = std::llround(step_of(value / std::pow(10, exponent - 2)));
  return std::max<Rung>(1, 1 + (std::llround(exponent) - least_exponent()) * rungs_in_decade + step);
}

}  // namespace brokersim::limit
