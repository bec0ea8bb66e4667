#pragma once

namespace brokersim {

/// A base for objects that others point at, and that therefore never move.
class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

 protected:
  Pinned() = default;
  ~Pinned() = default;
};

}  // namespace brokersim
