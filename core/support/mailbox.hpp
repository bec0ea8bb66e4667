#pragma once

#include <utility>

#include "core/support/pinned.hpp"
#include "core/support/ring.hpp"

namespace brokersim {

/// A FIFO whose items are read in place, even while their reader posts more.
template <typename T>
class Mailbox : Pinned {
 public:
  [[nodiscard]] bool empty() const { return filling_->empty(); }

  [[gnu::always_inline]] void push(const T& item) { filling_->push(item); }

  /// `read` must not call `drain` again.
  template <typename Read>
  void drain(Read read) {
    while (!empty()) {
      std::swap(filling_, draining_);
      Ring<T>& items = *draining_;
      do {
        read(items.front());
        items.drop_front();
      } while (!items.empty());
    }
  }

 private:
  Ring<T> one_;
  Ring<T> other_;
  Ring<T>* filling_ = &one_;
  Ring<T>* draining_ = &other_;
};

}  // namespace brokersim
