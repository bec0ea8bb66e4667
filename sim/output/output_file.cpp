#include "sim/output/output_file.hpp"

#include <unistd.h>

#include <cerrno>

#include "sim/input/error.hpp"

namespace brokersim {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path, const std::vector<fs::path>& inputs) : path_(std::move(path)), draft_(path_) {
  std::error_code error;
  for (const fs::path& input : inputs) {
    if (fs::equivalent(path_, input, error)) {
      throw InputError("cannot write " + path_.string() + ": it is an input");
    }
  }
  // A device or a pipe must be written to, not replaced, and a link must stay a link.
  if (!fs::exists(path_, error) || fs::is_regular_file(path_, error)) {
    path_ = fs::is_symlink(path_, error) ? fs::weakly_canonical(path_, error) : path_;
    draft_ = path_.string() + "." + std::to_string(getpid()) + ".partial";
  }
  stream_.open(draft_, std::ios::binary);
  check();
}

OutputFile::~OutputFile() {
  if (std::error_code ignored; draft_ != path_) {
    fs::remove(draft_, ignored);
  }
}

void OutputFile::write(std::string_view text) {
  stream_ << text;
  check();
}

void OutputFile::commit() {
  stream_.close();
  check();
  if (draft_ != path_ && std::rename(draft_.c_str(), path_.c_str()) != 0) {
    stream_.setstate(std::ios::failbit);
    check();
  }
}

void OutputFile::check() const {
  if (stream_.fail()) {
    throw InputError("cannot write " + path_.string() + ": " + std::generic_category().message(errno));
  }
}

}  // namespace brokersim
