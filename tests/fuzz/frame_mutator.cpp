// Most changes of raw bytes break a frame's size or the login, and get no further. So most changes here keep both.
#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

constexpr std::size_t head_bytes = 7;

/// The protocol header, each frame, and whatever is left.
std::vector<std::string> pieces_of(const std::uint8_t* data, std::size_t size) {
  std::vector<std::string> pieces;
  for (std::size_t at = 0; at < size; at += pieces.back().size()) {
    const std::size_t payload = at > 0 && at + head_bytes <= size ? data[at + 5] * 256U + data[at + 6] : 0;
    pieces.emplace_back(data + at, data + std::min(size, at + head_bytes + payload + 1));
  }
  return pieces;
}

std::size_t join(const std::vector<std::string>& pieces, std::uint8_t* data, std::size_t max_size) {
  std::size_t size = 0;
  for (const std::string& piece : pieces) {
    if (size + piece.size() <= max_size) {
      std::copy(piece.begin(), piece.end(), data + size);
      size += piece.size();
    }
  }
  return size;
}

void mutate_payload(std::string& frame) {
  std::vector<std::uint8_t> payload(frame.begin() + head_bytes, frame.end() - 1);
  const std::size_t size = payload.size();
  payload.resize(size + 64);
  payload.resize(LLVMFuzzerMutate(payload.data(), size, payload.size()));
  frame = frame.substr(0, 5) + static_cast<char>(payload.size() >> 8U) + static_cast<char>(payload.size()) +
          std::string(payload.begin(), payload.end()) + '\xCE';
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned int seed) {
  constexpr std::size_t handshake = 4;
  std::minstd_rand dice(seed);
  std::vector<std::string> pieces = pieces_of(data, size);
  if (pieces.size() <= handshake || dice() % 8 == 0) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  const auto any = [&] {
    return pieces.begin() + static_cast<std::ptrdiff_t>(handshake + dice() % (pieces.size() - handshake));
  };
  const auto chosen = any();
  if (dice() % 4 == 0) {
    pieces.insert(any(), std::string(*chosen));
  } else if (dice() % 6 == 0 || chosen->size() <= head_bytes) {
    pieces.erase(chosen);
  } else {
    mutate_payload(*chosen);
  }
  return join(pieces, data, max_size);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                                 const std::uint8_t* second, std::size_t second_size, std::uint8_t* out,
                                                 std::size_t max_size, unsigned int seed) {
  std::minstd_rand dice(seed);
  std::vector<std::string> pieces = pieces_of(first, first_size);
  const std::vector<std::string> others = pieces_of(second, second_size);
  pieces.resize(pieces.size() - dice() % (pieces.size() / 2 + 1));
  pieces.insert(pieces.end(), others.begin() + static_cast<std::ptrdiff_t>(dice() % (others.size() + 1)), others.end());
  return join(pieces, out, max_size);
}
