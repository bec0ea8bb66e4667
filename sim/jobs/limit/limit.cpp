#include "sim/jobs/limit/limit.hpp"

#include <fmt/format.h>

#include "sim/jobs/limit/account.hpp"

namespace brokersim::limit {
namespace {

Dial dial_for(const Source& source, const Options& options) {
  if (options.max.empty() == options.min.empty()) {
    throw InputError("give either --max PATH or --min PATH, such as --min consumers.NAME.instances");
  }
  if (options.seeds > most_seeds) {
    throw InputError(fmt::format("seeds: at most {} are allowed", most_seeds));
  }
  return {source, options.max + options.min, options.max.empty() ? "--min" : "--max"};
}

/// The rung of one end of the range, or the next inside it.
Rung end_of_range(const Quantity& quantity, const std::string& text, const std::string& option, Rung inwards) {
  const double value = quantity.read(plain_scalar(text, option));
  const Rung rung = quantity.rung_near(value);
  const bool is_outside = (value - quantity.value_on(rung)) * static_cast<double>(inwards) > value * 1e-9;
  return rung + (is_outside ? inwards : 0);
}

Range range_for(const Trials& trials, const Options& options) {
  const Quantity& quantity = trials.dial().quantity();
  // Many keys take 0 for no limit, which is not less than 1.
  Range range{
      .low = options.low.empty() ? 1 : end_of_range(quantity, options.low, "--low", 1),
      .high = options.high.empty() ? quantity.rung_near(1e15) : end_of_range(quantity, options.high, "--high", -1)};
  if (range.low > range.high) {
    throw InputError("--low must be below --high");
  }
  std::vector<double> values = trials.dial().values();
  std::erase(values, 0);
  // Of several values, the easiest is the likeliest to pass everywhere.
  const double start = values.empty()        ? quantity.usual_value()
                       : options.max.empty() ? std::ranges::max(values)
                                             : std::ranges::min(values);
  range.start = std::clamp(quantity.rung_near(start), range.low, range.high);
  if (const std::string obstacle = trials.obstacle_to(range.start); !obstacle.empty()) {
    throw InputError(obstacle);
  }
  return range;
}

}  // namespace

Limit::Limit(const Source& source, const Options& options)
    : seeks_highest_(!options.max.empty()),
      trials_(source, dial_for(source, options), options.seeds, !options.high.empty()),
      range_(range_for(trials_, options)) {}

void Limit::run(std::size_t jobs, const Progress& progress) {
  trials_.work_with(jobs, progress);
  answer_ = search(trials_, range_, seeks_highest_);
}

Json Limit::describe() const { return account_of(trials_, answer_, seeks_highest_); }

}  // namespace brokersim::limit
