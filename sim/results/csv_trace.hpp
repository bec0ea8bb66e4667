#pragma once

#include <vector>

#include "sim/formats/output/output_file.hpp"
#include "sim/world/ledger/trace.hpp"

namespace brokersim {

/// Writes a trace as it is made, as CSV for `pandas.read_csv`.
class CsvTrace final : public TraceSink {
 public:
  explicit CsvTrace(OutputFile& file) : file_(file) {}

  void begin(const TraceNames& names) override;
  void add_queue(const std::string& name) override;
  void write(const TraceRow& row) override;
  void flush();

 private:
  OutputFile& file_;
  /// The names, escaped as CSV cells.
  TraceNames cells_;
  /// Has room for a chunk and one more row.
  std::vector<char> buffer_;
  std::size_t used_ = 0;
  /// Consecutive rows often have the same time, so its text is kept.
  Time time_ = -1;
  std::array<char, 32> time_text_{};
  std::size_t time_size_ = 0;
};

}  // namespace brokersim
