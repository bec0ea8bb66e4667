#include "sim/jobs/calibration/measurement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/formats/input/sheet.hpp"

namespace brokersim::calibration {
namespace {

using Names = std::vector<std::string>;

const Names& queue_names() {
  static const Names names{"classic_transient", "classic_persistent", "quorum"};
  return names;
}

const Names& strategy_names() {
  static const Names names{"none", "single", "batch", "async", "transaction", "manual_ack", "auto_ack"};
  return names;
}

std::size_t choice_in(const Sheet& sheet, std::size_t row, const std::string& column, const Names& names) {
  const std::string cell = sheet.text(row, column);
  const auto found = std::find(names.begin(), names.end(), cell);
  if (found == names.end()) {
    throw InputError(sheet.where(row), fmt::format("unknown {} '{}'. {}", column, cell, suggestion(cell, names)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

template <typename T>
T given(const std::optional<T>& value, const Location& where, const char* column) {
  if (!value) {
    throw InputError(where, fmt::format("{} is empty", column));
  }
  return *value;
}

void check_clients(const Load& load, const std::string& role, const Location& where) {
  if ((load.publishers == 0) != load.drains() || (load.drains() && load.consumers == 0) ||
      (!role.empty() && role != "mixed" && (role == "consume") != load.drains())) {
    throw InputError(where, fmt::format("the strategy '{}' is for {}", name_of(load.strategy),
                                        load.drains() ? "consumers without publishers" : "publishers"));
  }
  if ((load.consumers > 0 && load.consumers < load.queues) ||
      (!load.drains() && !load.fan_out && load.publishers < load.queues)) {
    throw InputError(where, "there are more queues than clients to use them");
  }
}

Load load_in(const Sheet& sheet, std::size_t row) {
  using Strategy = Load::Strategy;
  constexpr int most_clients = 64;
  constexpr int largest_window = 65535;
  const Location& where = sheet.where(row);
  Load load;
  load.queue = static_cast<Load::Queue>(choice_in(sheet, row, "queue", queue_names()));
  load.strategy = static_cast<Strategy>(choice_in(sheet, row, "strategy", strategy_names()));
  if (load.strategy == Strategy::single) {
    load.n = 1;
  } else if (load.strategy != Strategy::none && load.strategy != Strategy::auto_ack) {
    load.n = given(sheet.whole_number(row, "n", load.drains() ? 0 : 1, largest_window), where, "n");
  }
  load.size = given(sheet.whole_number(row, "size_bytes", 0, 16 << 20), where, "size_bytes");
  load.publishers = sheet.whole_number(row, "publishers", 0, most_clients).value_or(load.drains() ? 0 : 1);
  load.consumers = sheet.whole_number(row, "consumers", 0, most_clients).value_or(load.drains() ? 1 : 0);
  load.queues = sheet.whole_number(row, "queues", 1, most_clients).value_or(1);
  load.fan_out = sheet.whole_number(row, "fan_out", 0, 1) == 1;
  load.prefetch = sheet.whole_number(row, "prefetch", 0, largest_window).value_or(0);
  const std::string role = sheet.text(row, "role");
  if (!role.empty()) {
    choice_in(sheet, row, "role", {"publish", "consume", "mixed"});
  }
  check_clients(load, role, where);
  return load;
}

Sheet open_sheet(const std::string& csv, const std::string& source) {
  constexpr std::size_t most_rows = 10'000;
  std::optional<Sheet> sheet = Sheet::find_table(csv, source, Pattern("^strategy$"));
  if (!sheet) {
    throw InputError(source + " has no header with a column 'strategy'; `brokersim measure` writes one");
  }
  for (const char* column : {"queue", "n", "size_bytes"}) {
    sheet->require(column);
  }
  if (sheet->size() == 0) {
    throw InputError(source + " has no rows below its header");
  }
  if (sheet->size() > most_rows) {
    throw InputError(sheet->where(most_rows), "there are more rows than the limit of 10,000");
  }
  return std::move(*sheet);
}

}  // namespace

const std::string& name_of(Load::Queue queue) { return queue_names()[static_cast<std::size_t>(queue)]; }
const std::string& name_of(Load::Strategy strategy) { return strategy_names()[static_cast<std::size_t>(strategy)]; }

std::string Load::role() const {
  if (publishers + consumers > 1 || queues > 1) {
    return "mixed";
  }
  return drains() ? "consume" : "publish";
}

std::string Load::describe() const {
  const std::string window = n > 0 && strategy != Strategy::single ? fmt::format(":{}", n) : "";
  const std::string clients = fmt::format(", {} > {}{} > {}", publishers, fan_out ? "all of " : "", queues, consumers);
  return fmt::format("{} {}{}, {} B{}", name_of(queue), name_of(strategy), window, size,
                     role() == "mixed" ? clients : "");
}

std::vector<Load> read_loads(const std::string& csv, const std::string& source) {
  const Sheet sheet = open_sheet(csv, source);
  std::vector<Load> loads;
  for (std::size_t row = 0; row < sheet.size(); ++row) {
    loads.push_back(load_in(sheet, row));
  }
  return loads;
}

std::vector<Measurement> read_measurements(const std::string& csv, const std::string& source) {
  constexpr double longest_ms = 60'000;
  const Sheet sheet = open_sheet(csv, source);
  sheet.require("measured_rtt_ms");
  sheet.require("msgs_per_s");
  std::vector<Measurement> measurements;
  for (std::size_t row = 0; row < sheet.size(); ++row) {
    const Location& where = sheet.where(row);
    const Load load = load_in(sheet, row);
    const auto rate = [&](const char* column) { return sheet.number(row, column, 0.01, 1e7); };
    const auto latency = [&](const char* column) {
      return load.confirms() ? sheet.number(row, column, 0.001, longest_ms) : std::nullopt;
    };
    measurements.push_back({
        .where = where,
        .load = load,
        .rtt_ms = given(sheet.number(row, "measured_rtt_ms", 0, longest_ms), where, "measured_rtt_ms"),
        .fsync_ms = sheet.number(row, "added_fsync_ms", 0, longest_ms).value_or(0),
        .per_second = given(rate("msgs_per_s"), where, "msgs_per_s"),
        .delivered_per_second = load.publishers > 0 && load.consumers > 0 ? rate("delivered_per_s") : std::nullopt,
        .p50_ms = latency("p50_ms"),
        .p99_ms = latency("p99_ms"),
    });
  }
  return measurements;
}

}  // namespace brokersim::calibration
