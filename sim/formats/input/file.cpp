#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "sim/formats/input/documents.hpp"
#include "sim/formats/input/syntax_hints.hpp"

namespace brokersim {
namespace {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

InputError unreadable(const std::filesystem::path& path, const std::string& reason) {
  return InputError("cannot read " + path.string() + ": " + reason);
}

// The usual way to open a named pipe waits for a writer, for ever if none comes.
OpenFile open_for_reading(const std::filesystem::path& path) {
  constexpr int patience_ms = 2000;
  pollfd source{.fd = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), .events = POLLIN};
  OpenFile file(source.fd >= 0 ? fdopen(source.fd, "rb") : nullptr, std::fclose);
  if (!file) {
    throw unreadable(path, std::generic_category().message(errno));
  }
  if (isatty(source.fd) != 0) {
    throw unreadable(path, "it is a terminal, not a file");
  }
  poll(&source, 1, patience_ms);
  fcntl(source.fd, F_SETFL, 0);
  return file;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  constexpr std::size_t max_bytes = std::size_t{256} << 20U;
  const OpenFile file = open_for_reading(path);
  std::error_code has_no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, has_no_size);
  const auto check_size = [&](std::uintmax_t bytes) {
    if (bytes > max_bytes) {
      throw InputError(path.string() + " is larger than the limit of 256 MiB");
    }
    return bytes;
  };
  std::string text;
  text.reserve(has_no_size ? 0 : check_size(size));
  std::array<char, 65536> chunk{};
  while (const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    check_size(text.size() + count);
    text.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) {
    throw unreadable(path, std::generic_category().message(errno));
  }
  if (text.empty() && std::filesystem::is_fifo(path, has_no_size)) {
    throw unreadable(path, "it is a pipe, and nothing was written to it");
  }
  return text;
}

bool is_json_file(const std::filesystem::path& path) { return boost::iequals(path.extension().string(), ".json"); }

std::vector<DocumentNode> parse_documents(std::string text, const std::filesystem::path& path) {
  if (text.find_first_not_of(" \t\r\n") == std::string::npos) {
    throw InputError(path.string() + " is empty");
  }
  if (!is_json_file(path)) {
    return parse_yaml_stream(std::move(text), path.string());
  }
  std::vector<DocumentNode> documents;
  documents.push_back(parse_json(std::move(text), path.string()));
  return documents;
}

DocumentNode only_document(std::vector<DocumentNode> documents, const std::filesystem::path& path) {
  DocumentNode document = the_only(std::move(documents), {std::make_shared<const std::string>(path.string()), 1});
  if (!is_json_file(path)) {
    refuse_broken_pairs(document);
  }
  return document;
}

DocumentNode read_document(const std::filesystem::path& path) {
  return only_document(parse_documents(read_file(path), path), path);
}

}  // namespace brokersim
