#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <memory>
#include <utility>

namespace brokersim {

/// A FIFO of plain values. Unlike std::deque, it stops allocating once it has reached its working size.
template <typename T>
class Ring {
 public:
  [[nodiscard]] bool empty() const { return head_ == tail_; }
  [[nodiscard]] std::size_t size() const { return tail_ - head_; }

  T& operator[](std::size_t index) { return items_[(head_ + index) & mask_]; }
  const T& operator[](std::size_t index) const { return items_[(head_ + index) & mask_]; }
  T& front() { return (*this)[0]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }
  T& back() { return (*this)[size() - 1]; }

  [[gnu::always_inline]] void push(const T& item) {
    if (size() == mask_ + 1) [[unlikely]] {
      grow();
    }
    items_[tail_++ & mask_] = item;
    prefetch(tail_);
  }

  T pop() {
    assert(!empty());
    const T& item = front();
    drop_front();
    return item;
  }

  /// An emptied ring starts again at its first slot, which is likely to be in the cache still.
  void drop_front() {
    if (++head_ == tail_) {
      head_ = tail_ = 0;
    } else {
      prefetch(head_);
    }
  }

  void clear() { head_ = tail_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < size(); ++index) {
      visit((*this)[index]);
    }
  }

  /// Calls the predicate once for each item, in order.
  template <typename Predicate>
  void erase_if(Predicate unwanted) {
    std::size_t kept = 0;
    for (std::size_t index = 0; index < size(); ++index) {
      if (!unwanted((*this)[index])) {
        (*this)[kept++] = (*this)[index];
      }
    }
    tail_ = head_ + kept;
  }

 private:
  /// With a thousand clients, a slot leaves the cache long before it is used again. Only the slot's last byte is
  /// prefetched, because its start was loaded with the slot before it.
  void prefetch(std::size_t position) const {
    __builtin_prefetch(reinterpret_cast<const char*>(&items_[position & mask_] + 1) - 1);
  }

  [[gnu::noinline]] void grow() {
    const std::size_t capacity = std::max<std::size_t>(4, 2 * size());
    auto larger = std::make_unique_for_overwrite<T[]>(capacity);
    for (std::size_t index = 0; index < size(); ++index) {
      larger[index] = (*this)[index];
    }
    tail_ = size();
    head_ = 0;
    mask_ = capacity - 1;
    items_ = std::move(larger);
  }

  std::unique_ptr<T[]> items_;
  /// One less than the capacity.
  std::size_t mask_ = ~std::size_t{0};
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace brokersim
