#pragma once

#include <fmt/format.h>

#include "sim/ledger/trace.hpp"
#include "sim/output/output_file.hpp"

namespace brokersim {

/// Text that a spreadsheet takes for text.
std::string csv_cell(const std::string& name);

/// Writes a trace as it is made, as CSV for `pandas.read_csv`.
class CsvTrace final : public TraceSink {
 public:
  explicit CsvTrace(OutputFile& file) : file_(file) {}

  void begin(const TraceNames& names) override;
  void write(const TraceRow& row) override;
  void flush();

 private:
  OutputFile& file_;
  /// Ready to be written as cells.
  TraceNames cells_;
  fmt::memory_buffer buffer_;
};

}  // namespace brokersim
