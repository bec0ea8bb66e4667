#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "sim/formats/output/draft.hpp"

namespace brokersim {

/// Where an output may go. `Outputs::claim` gives one.
struct Destination {
  /// The name as the user gave it.
  std::filesystem::path name;
  /// The regular file to make or replace, behind any links. Empty for a device, a pipe or an open descriptor, which can
  /// only be written to.
  std::filesystem::path file;
  /// The descriptor behind a name such as /dev/stdout or /dev/fd/3. Opening the name again would lose a shell's `>>`.
  std::optional<int> descriptor;
};

/// A file that appears whole or not at all. Failures throw InputError.
class OutputFile : Pinned {
 public:
  explicit OutputFile(Destination destination);

  void write(std::string_view text);
  void commit();

 private:
  void require(bool has_worked) const;

  Destination destination_;
  std::optional<Draft> draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_{nullptr, std::fclose};
};

void write_file(const Destination& destination, std::string_view text);

}  // namespace brokersim
