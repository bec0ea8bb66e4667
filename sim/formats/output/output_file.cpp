#include "sim/formats/output/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "sim/formats/input/error.hpp"

namespace brokersim {

OutputFile::OutputFile(Destination destination) : destination_(std::move(destination)) {
  const std::filesystem::path& file = destination_.file;
  if (file.empty()) {
    const std::optional<int> descriptor = destination_.descriptor;
    stream_.reset(descriptor ? fdopen(dup(*descriptor), "w") : std::fopen(destination_.name.c_str(), "we"));
    require(stream_ != nullptr);
    return;
  }
  struct stat old {};
  const bool replaces = stat(file.c_str(), &old) == 0;
  // A rename alone would ignore that the file is read-only, and would make a private one public.
  require(replaces ? access(file.c_str(), W_OK) == 0 : errno == ENOENT);
  stream_.reset(std::fopen(draft_.emplace(file).name(), "wxe"));
  require(stream_ != nullptr);
  if (replaces) {
    fchmod(fileno(stream_.get()), old.st_mode & ACCESSPERMS);
  }
}

void OutputFile::write(std::string_view text) {
  require(std::fwrite(text.data(), 1, text.size(), stream_.get()) == text.size());
}

void OutputFile::commit() {
  require(std::fclose(stream_.release()) == 0);
  require(!draft_ || std::rename(draft_->name(), destination_.file.c_str()) == 0);
  draft_.reset();
}

void OutputFile::require(bool has_worked) const {
  if (!has_worked) {
    const std::string reason = std::generic_category().message(errno);
    throw InputError("cannot write " + destination_.name.string() + ": " + reason);
  }
}

void write_file(const Destination& destination, std::string_view text) {
  OutputFile file(destination);
  file.write(text);
  file.commit();
}

}  // namespace brokersim
