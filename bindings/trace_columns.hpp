#pragma once

#include <pybind11/pybind11.h>

#include <memory>
#include <string>
#include <vector>

#include "bindings/growing_block.hpp"
#include "sim/world/ledger/trace.hpp"

namespace brokersim::bindings {

/// Collects a trace by column, in the very form that pandas keeps it in, so that nothing is copied afterwards.
class TraceColumns final : public TraceSink {
 public:
  void begin(const TraceNames& names) override;
  void write(const TraceRow& row) override;

  /// Returns for each column its values and None, or its codes and the names that they index. Needs the GIL.
  pybind11::dict release();

 private:
  using Block = std::unique_ptr<GrowingBlock>;

  /// A categorical column. An empty name is a missing value, with the code -1, and equal names share a code.
  class Codes {
   public:
    template <typename Names>
    void name(const Names& names);
    template <typename Index>
    void add(const std::vector<TraceRow>& rows, Index TraceRow::*field);
    pybind11::tuple release(std::size_t rows);

   private:
    /// Calls the function with a value of the type that pandas uses for the codes of this many categories.
    template <typename Function>
    void with_type(Function function) const;

    std::vector<std::string> categories_;
    /// The code of each name, at the name's index plus one, so that index -1 gives the missing value.
    std::vector<std::int32_t> codes_;
    Block block_ = std::make_unique<GrowingBlock>();
  };

  void flush();

  /// The rows that are not in the columns yet.
  std::vector<TraceRow> rows_;
  std::size_t size_ = 0;
  Block seconds_ = std::make_unique<GrowingBlock>();
  Block numbers_ = std::make_unique<GrowingBlock>();
  Codes events_;
  Codes publishers_;
  Codes classes_;
  Codes queues_;
  Codes consumers_;
  Codes causes_;
};

}  // namespace brokersim::bindings
