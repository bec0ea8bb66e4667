#include "sim/output/csv_trace.hpp"

#include <fmt/compile.h>

namespace brokersim {
namespace {

std::string_view cell_at(const std::vector<std::string>& cells, std::int32_t index) {
  return index < 0 ? std::string_view() : cells[static_cast<std::size_t>(index)];
}

}  // namespace

std::string csv_cell(const std::string& name) {
  // A spreadsheet would run a cell that starts like a formula.
  std::string cell = name.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char letter : name) {
    cell.append(letter == '"' ? 2 : 1, letter);
  }
  return cell.find_first_of(",;\"\r\n") != std::string::npos ? '"' + cell + '"' : cell;
}

void CsvTrace::begin(const TraceNames& names) {
  cells_ = names;
  for (auto* column : {&cells_.publishers, &cells_.classes, &cells_.queues, &cells_.consumers}) {
    for (std::string& name : *column) {
      name = csv_cell(name);
    }
  }
  file_.write("time,event,publisher,number,class,queue,consumer,cause\n");
}

void CsvTrace::write(const TraceRow& row) {
  constexpr std::size_t chunk_bytes = 1U << 16U;
  fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("{}.{:09},{},{},{},{},{},{},{}\n"), row.time / second,
                 row.time % second, event_names.at(static_cast<std::size_t>(row.event)),
                 cell_at(cells_.publishers, row.publisher), row.number, cell_at(cells_.classes, row.message_class),
                 cell_at(cells_.queues, row.queue), cell_at(cells_.consumers, row.consumer), text_of(row.cause).name);
  if (buffer_.size() >= chunk_bytes) {
    flush();
  }
}

void CsvTrace::flush() {
  file_.write({buffer_.data(), buffer_.size()});
  buffer_.clear();
}

}  // namespace brokersim
