#include "sim/formats/input/conf_file.hpp"

#include <fnmatch.h>

#include <boost/algorithm/string/trim.hpp>

#include "sim/formats/input/plain_text.hpp"

namespace brokersim {
namespace {

class ConfReader {
 public:
  explicit ConfReader(std::filesystem::path directory) : directory_(std::move(directory)) {}

  ConfFiles take() { return std::move(files_); }

  /// Only the last part of the pattern may have a wildcard. Returns whether any file matches.
  bool read_matches(const std::filesystem::path& pattern) {
    std::vector<std::filesystem::path> names;
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(directory_ / pattern.parent_path() / ".", no_folder)) {
      if (fnmatch(pattern.filename().c_str(), entry.path().filename().c_str(), 0) == 0 && !entry.is_directory()) {
        names.push_back(pattern.parent_path() / entry.path().filename());
      }
    }
    std::sort(names.begin(), names.end());
    for (const std::filesystem::path& name : names) {
      read(name);
    }
    return !names.empty();
  }

  void read(const std::filesystem::path& name) {
    const auto source = std::make_shared<const std::string>(name.string());
    const std::string text = with_plain_spaces(plain_text(read_file(directory_ / name), *source));
    if (std::find(files_.names.begin(), files_.names.end(), *source) == files_.names.end()) {
      files_.names.push_back(*source);
    }
    int line = 1;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view taken = rest.substr(0, read_statement(rest, {source, line}));
      line += static_cast<int>(std::count(taken.begin(), taken.end(), '\n')) + 1;
      rest.remove_prefix(std::min(taken.size() + 1, rest.size()));
    }
  }

 private:
  static std::string trimmed(std::string_view text) { return boost::trim_copy(std::string(text)); }

  /// Returns where the statement's last line ends. A quoted value may have a `#`, and several lines.
  std::size_t read_statement(std::string_view text, const Location& where) {
    const std::string_view bare = text.substr(0, text.find_first_of("#\n"));
    const std::size_t equals = bare.find('=');
    const std::string key = trimmed(bare.substr(0, equals));
    if (equals == std::string_view::npos && (key.starts_with("include ") || key.starts_with("include\t"))) {
      include(trimmed(key.substr(key.find_first_of(" \t"))), where);
    } else if (equals != std::string_view::npos || !key.empty()) {
      check_key(key, equals != std::string_view::npos, where);
      const std::size_t start = std::min(text.find_first_not_of(" \t", equals + 1), text.size());
      const std::string_view quote = text.substr(start).starts_with("'''") ? "'''" : "'";
      const std::size_t inside = start + quote.size();
      const std::size_t end = text.substr(start).starts_with(quote) ? text.find(quote, inside) : std::string_view::npos;
      if (end != std::string_view::npos) {
        const std::size_t line_end = text.find('\n', end);
        const std::size_t after = end + quote.size();
        if (!trimmed(text.substr(after, text.find_first_of("#\n", after) - after)).empty()) {
          throw InputError(where, key + ": only a comment may follow the closing quote");
        }
        set(key, trimmed(text.substr(inside, end - inside)), where);
        return line_end;
      }
      set(key, trimmed(bare.substr(equals + 1)), where);
    }
    return text.find('\n');
  }

  static void check_key(const std::string& key, bool has_value, const Location& where) {
    if (key.starts_with("[{") || key == "[" || key.starts_with('%')) {
      throw InputError(where, "this looks like Erlang terms, as in advanced.config; only rabbitmq.conf can be read");
    }
    const auto is_allowed = [](unsigned char letter) {
      return std::isalnum(letter) != 0 ||
             std::string_view("_-.\\").find(static_cast<char>(letter)) != std::string::npos;
    };
    if (!has_value || key.empty() || !std::all_of(key.begin(), key.end(), is_allowed)) {
      throw InputError(where, "expected `key = value`, a comment after #, or an include");
    }
  }

  void set(const std::string& key, std::string value, const Location& where) {
    std::erase_if(files_.settings, [&](const DocumentNode& setting) { return setting.key == key; });
    files_.settings.push_back(
        {.kind = DocumentNode::Kind::scalar, .key = key, .text = std::move(value), .where = where});
  }

  void include(const std::string& pattern, const Location& where) {
    constexpr int most_includes = 200;
    if (++includes_ > most_includes) {
      throw InputError(where, "there are more than 200 includes; a file may be including itself");
    }
    if (!read_matches((std::filesystem::path(*where.source).parent_path() / pattern).lexically_normal())) {
      files_.idle_includes.push_back({.kind = DocumentNode::Kind::scalar, .text = pattern, .where = where});
    }
  }

  std::filesystem::path directory_;
  ConfFiles files_;
  int includes_ = 0;
};

}  // namespace

ConfFiles read_conf_files(const std::filesystem::path& directory, const std::filesystem::path& name) {
  ConfReader reader(directory);
  std::error_code is_missing;
  const bool is_folder = std::filesystem::is_directory(directory / name, is_missing);
  if (is_folder) {
    reader.read_matches(name / "*.conf");
  } else {
    reader.read(name);
  }
  reader.read_matches((is_folder ? name : name.parent_path()) / "conf.d" / "*.conf");
  ConfFiles files = reader.take();
  if (files.names.empty()) {
    throw InputError("there is no .conf file in " + (directory / name).string());
  }
  return files;
}

}  // namespace brokersim
