#include "sim/results/csv_trace.hpp"

#include <fmt/compile.h>

#include <algorithm>

#include "sim/formats/output/csv_cell.hpp"
#include "sim/formats/output/format_version.hpp"

namespace brokersim {
namespace {

constexpr std::size_t chunk_bytes = 1U << 16U;
/// The room for the cells of a row that are not the user's names.
constexpr std::size_t most_fixed_bytes = 256;

std::string_view cell_at(const std::vector<std::string>& cells, std::int32_t index) {
  return index < 0 ? std::string_view() : cells[static_cast<std::size_t>(index)];
}

}  // namespace

void CsvTrace::begin(const TraceNames& names) {
  cells_ = names;
  std::size_t longest = 0;
  for (auto* column : {&cells_.publishers, &cells_.classes, &cells_.queues, &cells_.consumers}) {
    for (std::string& name : *column) {
      name = csv_cell(name);
      longest = std::max(longest, name.size());
    }
  }
  buffer_.resize(chunk_bytes + most_fixed_bytes + 4 * longest);
  file_.write("time,event,publisher,number,class,queue,consumer,cause,format_version\n");
}

void CsvTrace::add_queue(const std::string& name) {
  buffer_.resize(buffer_.size() + cells_.queues.emplace_back(csv_cell(name)).size());
}

void CsvTrace::write(const TraceRow& row) {
  if (row.time != time_) {
    time_ = row.time;
    // With a 1 in front, the nanoseconds keep their leading zeros. The decimal point then overwrites the 1.
    char* point = fmt::format_to(time_text_.data(), FMT_COMPILE("{}"), row.time / second);
    time_size_ = static_cast<std::size_t>(fmt::format_to(point, FMT_COMPILE("{}"), second + row.time % second) -
                                          time_text_.data());
    *point = '.';
  }
  char* end = buffer_.data() + used_;
  const auto put = [&end](std::string_view cell, char separator = ',') {
    end = std::copy(cell.begin(), cell.end(), end);
    *end++ = separator;
  };
  put({time_text_.data(), time_size_});
  put(event_names.at(static_cast<std::size_t>(row.event)));
  put(cell_at(cells_.publishers, row.publisher));
  end = fmt::format_to(end, FMT_COMPILE("{},"), row.number);
  put(cell_at(cells_.classes, row.message_class));
  put(cell_at(cells_.queues, row.queue));
  put(cell_at(cells_.consumers, row.consumer));
  put(text_of(row.cause).name);
  end = fmt::format_to(end, FMT_COMPILE("{}\n"), format_version);
  used_ = static_cast<std::size_t>(end - buffer_.data());
  if (used_ >= chunk_bytes) {
    flush();
  }
}

void CsvTrace::flush() {
  file_.write({buffer_.data(), used_});
  used_ = 0;
}

}  // namespace brokersim
