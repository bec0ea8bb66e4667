#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <memory>
#include <utility>
#include <vector>

#include "sim/ledger/trace.hpp"

namespace brokersim::bindings {

/// Collects a trace by column, for NumPy to take over without a copy.
class TraceColumns final : public TraceSink {
 public:
  void begin(const TraceNames& names) override { names_ = names; }

  void write(const TraceRow& row) override {
    constexpr double nanoseconds_per_second = 1e9;
    seconds_.push_back(static_cast<double>(row.time) / nanoseconds_per_second);
    events_.push_back(static_cast<std::int8_t>(row.event));
    publishers_.push_back(row.publisher);
    numbers_.push_back(static_cast<std::int64_t>(row.number));
    classes_.push_back(row.message_class);
    queues_.push_back(row.queue);
    consumers_.push_back(row.consumer);
    causes_.push_back(static_cast<std::int8_t>(row.cause));
  }

  /// For each column, its values and None, or its codes and the names that they index. Needs the GIL.
  pybind11::dict release() {
    std::vector<std::string_view> cause_names;
    cause_names.reserve(cause_count);
    for (std::size_t cause = 0; cause < cause_count; ++cause) {
      cause_names.push_back(text_of(static_cast<Cause>(cause)).name);
    }
    pybind11::dict columns;
    columns["time"] = column(seconds_, pybind11::none());
    columns["event"] = column(events_, event_names);
    columns["publisher"] = column(publishers_, names_.publishers);
    columns["number"] = column(numbers_, pybind11::none());
    columns["class"] = column(classes_, names_.classes);
    columns["queue"] = column(queues_, names_.queues);
    columns["consumer"] = column(consumers_, names_.consumers);
    columns["cause"] = column(causes_, cause_names);
    return columns;
  }

 private:
  template <typename Value, typename Names>
  static pybind11::tuple column(std::vector<Value>& values, const Names& names) {
    auto owned = std::make_unique<std::vector<Value>>(std::exchange(values, {}));
    const pybind11::capsule owner(owned.get(), [](void* held) { delete static_cast<std::vector<Value>*>(held); });
    const std::vector<Value>* held = owned.release();
    return pybind11::make_tuple(
        pybind11::array_t<Value>(static_cast<pybind11::ssize_t>(held->size()), held->data(), owner), names);
  }

  TraceNames names_;
  std::vector<double> seconds_;
  std::vector<std::int8_t> events_;
  std::vector<std::int32_t> publishers_;
  std::vector<std::int64_t> numbers_;
  std::vector<std::int32_t> classes_;
  std::vector<std::int32_t> queues_;
  std::vector<std::int16_t> consumers_;
  std::vector<std::int8_t> causes_;
};

}  // namespace brokersim::bindings
