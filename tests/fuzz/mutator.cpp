#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace {

/// The runs of letters and digits that follow a colon.
std::vector<std::string_view> values_in(std::string_view text) {
  std::vector<std::string_view> values;
  for (std::size_t colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
    const std::string_view rest = text.substr(std::min(text.find_first_not_of(" \"", colon + 1), text.size()));
    const std::size_t length = rest.find_first_of(" \",{}[]\n");
    if (!rest.empty() && length != 0) {
      values.push_back(rest.substr(0, length));
    }
  }
  return values;
}

}  // namespace

/// Most changes of single bytes end in the parser. So half the time, a value becomes another of its kind.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  constexpr std::array numbers{"0",   "1",     "2",          "-1",           "3",     "255",
                               "256", "65535", "2147483647", "315360000000", "0.001", "9223372036854775807"};
  std::minstd_rand random(seed);
  std::string text(data, data + size);
  const std::vector<std::string_view> values = values_in(text);
  if (values.empty() || random() % 2 == 0) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  const std::string_view value = values[random() % values.size()];
  const auto start = static_cast<std::size_t>(value.data() - text.data());
  if (std::isdigit(static_cast<unsigned char>(value.front())) != 0) {
    text.replace(start, std::min(value.find_first_not_of("0123456789."), value.size()),
                 numbers.at(random() % numbers.size()));
  } else if (value == "true" || value == "false") {
    text.replace(start, value.size(), value == "true" ? "false" : "true");
  } else {
    text.replace(start, value.size(), std::string(values[random() % values.size()]));
  }
  return text.copy(reinterpret_cast<char*>(data), max_size);
}
