#include "sim/formats/output/outputs.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "sim/formats/input/error.hpp"

namespace brokersim {
namespace {

namespace fs = std::filesystem;

/// Follows links one at a time, because the last may lead to a file that is yet to be made, or to a descriptor.
Destination locate(const fs::path& name) {
  const fs::file_status status = fs::status(name);
  if (fs::is_directory(status)) {
    throw fs::filesystem_error("", std::make_error_code(std::errc::is_a_directory));
  }
  fs::path file = fs::absolute(name);
  while (true) {
    const fs::path directory = fs::canonical(file.parent_path());
    file = directory / file.filename();
    if (!fs::is_symlink(file)) {
      return {name, fs::is_other(status) ? fs::path() : file};
    }
    if (directory == fs::weakly_canonical("/dev/fd")) {
      return {name, {}, std::stoi(file.filename())};
    }
    file = directory / fs::read_symlink(file);
  }
}

/// The inode identifies hard links, and the path identifies a file that does not exist yet. Any number of outputs may
/// share a terminal or /dev/null, so those have no identity.
std::vector<std::string> identities_of(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) {
    return {file.string()};
  }
  if (S_ISCHR(status.st_mode)) {
    return {};
  }
  return {fmt::format("{}:{}", status.st_dev, status.st_ino), file.string()};
}

}  // namespace

void Outputs::protect(const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    for (const std::string& identity : identities_of(input)) {
      uses_[identity];
    }
  }
}

Destination Outputs::claim(const fs::path& name, const std::string& use) {
  if (name.empty()) {
    throw InputError(use + " needs the name of a file");
  }
  Destination destination;
  try {
    destination = locate(name);
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("cannot write {}: {}", name.string(), error.code().message()));
  }
  for (const std::string& identity : identities_of(destination.file.empty() ? name : destination.file)) {
    if (const auto [earlier, is_new] = uses_.emplace(identity, use); !is_new) {
      throw InputError(fmt::format(
          "cannot write {}: {}", name.string(),
          earlier->second.empty() ? "it is an input" : earlier->second + " and " + use + " name the same file"));
    }
  }
  // A pipe gets no trial opening, because its reader would take the trial for the whole output.
  if (!destination.file.empty()) {
    const OutputFile trial(destination);
  }
  return destination;
}

bool Outputs::includes(const fs::path& name) const {
  const std::vector<std::string> identities = identities_of(name);
  return std::any_of(identities.begin(), identities.end(), [&](const std::string& identity) {
    const auto found = uses_.find(identity);
    return found != uses_.end() && !found->second.empty();
  });
}

}  // namespace brokersim
