#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

#include "core/support/pinned.hpp"

namespace brokersim {

/// A file that appears whole or not at all, and never in place of an input. Failures throw InputError.
class OutputFile : Pinned {
 public:
  OutputFile(std::filesystem::path path, const std::vector<std::filesystem::path>& inputs);
  ~OutputFile();

  void write(std::string_view text);
  void commit();

  /// Where the content collects until `commit`, for another process to fill.
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

 private:
  void check() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::ofstream stream_;
};

}  // namespace brokersim
