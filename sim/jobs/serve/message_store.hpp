#pragma once

#include "sim/world/ledger/ledger.hpp"

namespace brokersim::serve {

/// Owns the contents of real messages for as long as anything holds their tickets, and keeps no other account of them.
class MessageStore : Pinned {
 public:
  explicit MessageStore(Ledger& ledger) : ledger_(ledger), kind_(ledger.add_kind(0, any_message_)) {
    ledger.decide_no_fates();
  }

  [[nodiscard]] std::uint64_t admitted() const { return admitted_; }

  // A content goes when its ticket is used again. After a backlog few tickets are, so the others are searched for now
  // and then.
  core::Message admit(std::unique_ptr<core::Content> content, std::uint32_t size) {
    if (++admitted_ >= next_search_) {
      for (Ticket ticket = 0; ticket < contents_.size(); ++ticket) {
        if (!ledger_.is_held(ticket)) {
          contents_[ticket].reset();
        }
      }
      next_search_ = admitted_ + contents_.size();
    }
    const Ticket ticket = ledger_.produce(kind_, admitted_);
    contents_.resize(std::max<std::size_t>(contents_.size(), ticket + 1));
    contents_[ticket] = std::move(content);
    return {contents_[ticket].get(), size, ticket};
  }

 private:
  MessageClass any_message_;
  Ledger& ledger_;
  std::uint32_t kind_;
  std::vector<std::unique_ptr<core::Content>> contents_;
  std::uint64_t admitted_ = 0;
  std::uint64_t next_search_ = 0;
};

}  // namespace brokersim::serve
