#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "sim/world/ledger/trace.hpp"

namespace brokersim {

/// What happened to one message. Its size depends on how many different things happened, and not on how often.
class Biography {
 public:
  /// A trace row without its time. An entry that `blame` adds has no event.
  struct Happening {
    std::optional<Event> event;
    Account account = unrouted;
    int consumer = -1;
    Cause cause = Cause::none;
    /// This is set if the happening counts as a duplicate.
    std::optional<Repeat> repeat;

    bool operator==(const Happening&) const = default;
    bool operator<(const Happening& other) const {
      return std::tie(event, account, consumer, cause, repeat) <
             std::tie(other.event, other.account, other.consumer, other.cause, other.repeat);
    }
  };

  /// One happening or, with a tally, all those from `time` to `until`.
  struct Entry {
    Time time = 0;
    Happening what{};
    std::string trigger{};
    Time until = 0;
    std::vector<std::pair<Happening, std::uint64_t>> tally{};
  };

  /// What a story needs of the ledger's record.
  struct Facts {
    std::uint32_t kind;
    std::uint64_t number;
    Time produced_at;
    bool was_sent;
    bool is_confirmed;
    bool is_looping;
  };

  struct Ending {
    Facts facts;
    DebtFate worst;
    std::vector<DebtFate> debts;
  };

  void add(const TraceRow& row);
  void blame(Time time, const std::string& trigger) { append({time, {}, trigger}); }
  void repeat(Repeat why) { next_repeat_ = why; }
  void close(Ending ending);

  // These are complete once there is an ending.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const std::map<Happening, std::uint64_t>& counts() const { return counts_; }
  [[nodiscard]] const std::optional<Ending>& ending() const { return ending_; }
  /// False if all that is known is that a real program acknowledged the message.
  [[nodiscard]] bool was_processed() const;
  /// The latest happening in a queue or at its consumers, if there was one.
  [[nodiscard]] Happening latest_in(Account account) const;

 private:
  void append(Entry entry);
  void fold_oldest();
  void flush();

  std::vector<Entry> entries_;
  std::map<Happening, std::uint64_t> counts_;
  std::map<Account, Happening> latest_;
  /// What has happened since the last new happening: a tally, and then the entries that may yet be told one by one.
  Entry folded_;
  std::deque<Entry> recent_;
  std::optional<Repeat> next_repeat_;
  std::optional<Ending> ending_;
};

}  // namespace brokersim
