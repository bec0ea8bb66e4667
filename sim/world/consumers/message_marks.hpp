#pragma once

#include <vector>

#include "sim/world/ledger/record.hpp"

namespace brokersim {

/// A value for some of the messages that still exist. Tickets are used again, so its size follows the backlog.
template <typename Value>
class MessageMarks {
 public:
  [[nodiscard]] const Value* find(Ticket ticket, const Record& record) const {
    const bool is_marked =
        ticket < marks_.size() && marks_[ticket].number == record.number && marks_[ticket].kind == record.kind;
    return is_marked ? &marks_[ticket].value : nullptr;
  }

  void set(Ticket ticket, const Record& record, Value value) {
    marks_.resize(std::max<std::size_t>(marks_.size(), ticket + 1));
    marks_[ticket] = {record.number, record.kind, std::move(value)};
  }

  void clear() { marks_.clear(); }

 private:
  struct Mark {
    std::uint64_t number = 0;
    std::uint32_t kind = 0;
    Value value{};
  };

  std::vector<Mark> marks_;
};

/// For each message, the legs on which a consumer has finished it.
using FinishedMarks = MessageMarks<std::vector<Leg>>;

}  // namespace brokersim
