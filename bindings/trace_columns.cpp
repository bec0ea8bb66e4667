#include "bindings/trace_columns.hpp"

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <limits>
#include <map>

namespace brokersim::bindings {
namespace {

/// A batch is small enough to stay in the fastest cache.
constexpr std::size_t rows_in_a_batch = 256;

template <typename Value>
pybind11::array array_of(std::unique_ptr<GrowingBlock> block, std::size_t size) {
  const pybind11::capsule owner(block.get(), [](void* held) { delete static_cast<GrowingBlock*>(held); });
  const auto* values = static_cast<const Value*>(block.release()->data());
  return pybind11::array_t<Value>(static_cast<pybind11::ssize_t>(size), values, owner);
}

}  // namespace

template <typename Names>
void TraceColumns::Codes::name(const Names& names) {
  std::map<std::string_view, std::int32_t> known{{"", -1}};
  codes_ = {-1};
  for (const auto& name : names) {
    const auto [place, is_new] = known.try_emplace(name, static_cast<std::int32_t>(categories_.size()));
    if (is_new) {
      categories_.emplace_back(name);
    }
    codes_.push_back(place->second);
  }
}

template <typename Function>
void TraceColumns::Codes::with_type(Function function) const {
  if (categories_.size() < std::numeric_limits<std::int8_t>::max()) {
    function(std::int8_t{});
  } else if (categories_.size() < std::numeric_limits<std::int16_t>::max()) {
    function(std::int16_t{});
  } else {
    function(std::int32_t{});
  }
}

template <typename Index>
void TraceColumns::Codes::add(const std::vector<TraceRow>& rows, Index TraceRow::*field) {
  with_type([&]<typename Code>(Code /*type*/) {
    const std::int32_t* codes = codes_.data() + 1;
    Code* next = block_->extend<Code>(rows.size());
    for (const TraceRow& row : rows) {
      *next++ = static_cast<Code>(codes[static_cast<std::ptrdiff_t>(row.*field)]);
    }
  });
}

pybind11::tuple TraceColumns::Codes::release(std::size_t rows) {
  pybind11::object codes;
  with_type([&]<typename Code>(Code /*type*/) { codes = array_of<Code>(std::move(block_), rows); });
  return pybind11::make_tuple(codes, categories_);
}

void TraceColumns::begin(const TraceNames& names) {
  std::vector<std::string_view> cause_names(cause_count);
  for (std::size_t cause = 0; cause < cause_count; ++cause) {
    cause_names[cause] = text_of(static_cast<Cause>(cause)).name;
  }
  events_.name(event_names);
  publishers_.name(names.publishers);
  classes_.name(names.classes);
  queues_.name(names.queues);
  consumers_.name(names.consumers);
  causes_.name(cause_names);
}

void TraceColumns::write(const TraceRow& row) {
  rows_.push_back(row);
  if (rows_.size() == rows_in_a_batch) {
    flush();
  }
}

void TraceColumns::flush() {
  constexpr double nanoseconds_per_second = 1e9;
  auto* seconds = seconds_->extend<double>(rows_.size());
  auto* numbers = numbers_->extend<std::int64_t>(rows_.size());
  for (const TraceRow& row : rows_) {
    *seconds++ = static_cast<double>(row.time) / nanoseconds_per_second;
    *numbers++ = static_cast<std::int64_t>(row.number);
  }
  events_.add(rows_, &TraceRow::event);
  publishers_.add(rows_, &TraceRow::publisher);
  classes_.add(rows_, &TraceRow::message_class);
  queues_.add(rows_, &TraceRow::queue);
  consumers_.add(rows_, &TraceRow::consumer);
  causes_.add(rows_, &TraceRow::cause);
  size_ += rows_.size();
  rows_.clear();
}

pybind11::dict TraceColumns::release() {
  flush();
  pybind11::dict columns;
  columns["time"] = pybind11::make_tuple(array_of<double>(std::move(seconds_), size_), pybind11::none());
  columns["event"] = events_.release(size_);
  columns["publisher"] = publishers_.release(size_);
  columns["number"] = pybind11::make_tuple(array_of<std::int64_t>(std::move(numbers_), size_), pybind11::none());
  columns["class"] = classes_.release(size_);
  columns["queue"] = queues_.release(size_);
  columns["consumer"] = consumers_.release(size_);
  columns["cause"] = causes_.release(size_);
  return columns;
}

}  // namespace brokersim::bindings
