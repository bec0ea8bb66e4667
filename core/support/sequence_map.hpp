#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/support/ring.hpp"

namespace brokersim {

/// An ordered map for keys that only grow, such as delivery tags. Work at the oldest key is O(1), elsewhere O(log n).
template <typename T>
class SequenceMap {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint64_t first_key() const { return slots_.front().key; }
  [[nodiscard]] const T& first() const { return slots_.front().value; }

  [[gnu::always_inline]] void append(std::uint64_t key, const T& value) {
    slots_.push({key, value, true});
    ++size_;
  }

  T* find(std::uint64_t key) {
    Slot* slot = locate(key);
    return slot != nullptr ? &slot->value : nullptr;
  }

  std::optional<T> take(std::uint64_t key) {
    Slot* slot = locate(key);
    return slot != nullptr ? std::optional<T>(remove(*slot)) : std::nullopt;
  }

  T take_first() { return remove(slots_.front()); }

  /// Calls `visit(key, value)` in the order of the keys.
  template <typename Visit>
  void for_each(Visit visit) const {
    slots_.for_each([&](const Slot& slot) {
      if (slot.live) {
        visit(slot.key, slot.value);
      }
    });
  }

  void clear() { *this = {}; }

 private:
  struct Slot {
    std::uint64_t key;
    T value;
    bool live;
  };

  Slot* locate(std::uint64_t key) { return !empty() && key == first_key() ? &slots_.front() : search(key); }

  [[gnu::noinline]] Slot* search(std::uint64_t key) {
    if (empty() || key < first_key()) {
      return nullptr;
    }
    // Without gaps the key is at this offset, and gaps can only move it towards the front.
    std::size_t high = std::min<std::uint64_t>(key - first_key(), slots_.size() - 1);
    for (std::size_t low = 0; slots_[high].key > key && low < high;) {
      const std::size_t middle = low + (high - low) / 2;
      if (slots_[middle].key < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    Slot& slot = slots_[high];
    return slot.key == key && slot.live ? &slot : nullptr;
  }

  T remove(Slot& slot) {
    const T value = slot.value;
    if (slots_.size() == size_-- && &slot == &slots_.front()) [[likely]] {
      slots_.drop_front();
    } else {
      leave_gap(slot);
    }
    return value;
  }

  [[gnu::noinline]] void leave_gap(Slot& slot) {
    slot.live = false;
    while (!slots_.empty() && !slots_.front().live) {
      slots_.drop_front();
    }
    // One old key that stays must not pin every slot behind it.
    if (slots_.size() > 2 * size_ + 64) [[unlikely]] {
      slots_.erase_if([](const Slot& candidate) { return !candidate.live; });
    }
  }

  Ring<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace brokersim
