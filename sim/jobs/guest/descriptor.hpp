#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <utility>

namespace brokersim::guest {

class Descriptor {
 public:
  Descriptor() = default;
  /// Takes what a system call has just returned, and throws if that was a failure.
  explicit Descriptor(int opened) : number_(opened) {
    if (opened < 0) {
      throw std::system_error(errno, std::generic_category(), "opening a line to Python");
    }
  }
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) {
      close(number_);
    }
  }

  static std::pair<Descriptor, Descriptor> socket_pair(int type) {
    std::array<int, 2> ends{-1, -1};
    socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data());
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_ = -1;
};

}  // namespace brokersim::guest
