#pragma once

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

  T& operator[](std::size_t index) { return items_[(head_ + index) & (capacity_ - 1)]; }
  const T& operator[](std::size_t index) const { return items_[(head_ + index) & (capacity_ - 1)]; }
  T& front() { return (*this)[0]; }
  [[nodiscard]] const T& front() const { return (*this)[0]; }
  T& back() { return (*this)[size() - 1]; }

  void push(const T& item) {
    if (size() == capacity_) [[unlikely]] {
      grow();
    }
    items_[tail_++ & (capacity_ - 1)] = item;
  }

  T pop() {
    assert(!empty());
    return items_[head_++ & (capacity_ - 1)];
  }

  void clear() { head_ = tail_; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (std::size_t index = 0; index < size(); ++index) {
      visit((*this)[index]);
    }
  }

  /// Asks about each item once, in order.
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
  [[gnu::noinline]] void grow() {
    const std::size_t capacity = capacity_ == 0 ? 4 : 2 * capacity_;
    auto larger = std::make_unique_for_overwrite<T[]>(capacity);
    for (std::size_t index = 0; index < size(); ++index) {
      larger[index] = (*this)[index];
    }
    tail_ = size();
    head_ = 0;
    capacity_ = capacity;
    items_ = std::move(larger);
  }

  std::unique_ptr<T[]> items_;
  std::size_t capacity_ = 0;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace brokersim
