#include "sim/scenario/presets/spring_files.hpp"

#include <functional>
#include <set>

#include "core/support/pattern.hpp"
#include "sim/scenario/presets/spring_locations.hpp"
#include "sim/scenario/secrets.hpp"

namespace brokersim::spring {
namespace {

namespace fs = std::filesystem;

/// Returns a list with a mapping for each document, or a scalar with the error message.
DocumentNode parsed_file(const std::string& name, const std::function<std::string()>& read) {
  DocumentNode file{.kind = DocumentNode::Kind::list};
  try {
    for (const Document& document : parse_documents(read(), name)) {
      DocumentNode& map = file.items.emplace_back(DocumentNode{.kind = DocumentNode::Kind::map});
      for (const Property& each : document) {
        map.items.push_back(
            {.kind = DocumentNode::Kind::scalar, .key = each.name, .text = each.value, .where = each.where});
      }
    }
  } catch (const InputError& error) {
    return {.kind = DocumentNode::Kind::scalar, .text = error.what()};
  }
  return file;
}

bool decides_behaviour(const std::string& name) {
  return affects_clients(name) || name.starts_with("spring.profiles") || name.starts_with("spring.config.activate.") ||
         name.starts_with("spring.config.import") || name == "spring.config.uselegacyprocessing" ||
         name == "spring.main.cloudplatform";
}

/// The properties that decide behaviour, and those that their placeholders lead to.
std::set<std::string> needed_names(const std::map<std::string, DocumentNode>& files) {
  std::multimap<std::string, std::string> values;
  std::vector<std::string> open;
  for (const auto& [name, file] : files) {
    for (const DocumentNode& document : file.items) {
      for (const DocumentNode& property : document.items) {
        const auto entry = values.emplace(canonical(property.key), property.text);
        if (decides_behaviour(entry->first)) {
          open.push_back(entry->first);
        }
      }
    }
  }
  std::set<std::string> needed;
  while (!open.empty()) {
    const auto [name, is_new] = needed.insert(open.back());
    open.pop_back();
    for (auto entry = values.lower_bound(*name); is_new && entry != values.upper_bound(*name); ++entry) {
      const std::string& text = entry->second;
      for (std::size_t at = text.find("${"); at != std::string::npos; at = text.find("${", at + 2)) {
        open.push_back(canonical(text.substr(at + 2, text.find_first_of(":}$", at + 2) - at - 2)));
      }
    }
  }
  return needed;
}

/// YAML takes a value in braces for a mapping, and so makes it part of the name. This cuts such a value off the name.
std::string without_misplaced_value(const std::string& name) {
  static const Pattern ends_a_setting("(?i)(user-?name|addresses|ur[il])$");
  std::string plain = safe_part(name);
  for (std::size_t dot = plain.find('.'); dot != std::string::npos; dot = plain.find('.', dot + 1)) {
    if (std::string start = plain.substr(0, dot); names_a_secret(start) || ends_a_setting.found_in(start)) {
      return start;
    }
  }
  return plain;
}

// A key that is misspelt or misplaced stays, without its value, so that a note can name it. A key without a value is
// dropped: it needs no note, and may be a value that was taken for a key.
void drop_the_unneeded(DocumentNode& document, const std::set<std::string>& needed) {
  std::erase_if(document.items, [&](const DocumentNode& property) {
    const std::string name = canonical(property.key);
    const bool may_be_meant = name.find("rabbit") != std::string::npos || name.starts_with("spring.cloud.stream.") ||
                              (names_a_config_server(name) && property.text != "false");
    return !needed.contains(name) && (!may_be_meant || property.text.empty());
  });
  for (DocumentNode& property : document.items) {
    if (!needed.contains(canonical(property.key))) {
      property.key = without_misplaced_value(property.key);
      property.text = "(left out)";
    }
  }
}

/// Replaces each `${name:default}` with its default.
std::string with_defaults(std::string text) {
  for (std::size_t start = text.rfind("${"); start != std::string::npos; start = text.rfind("${")) {
    const std::size_t end = std::min(text.find('}', start), text.size());
    const std::size_t value = std::min(text.find(':', start), end - 1) + 1;
    text = text.substr(0, start) + text.substr(value, end - value) + text.substr(std::min(end + 1, text.size()));
  }
  return text;
}

/// Finds the files that an application may load, whatever its profiles and variables turn out to be.
class FamilyReader {
 public:
  FamilyReader(const fs::path& directory, const std::string& name) : directory_(directory), name_(name) {
    // The named file must be readable, and the others only if they are loaded.
    const std::string text = read_file(directory / name);
    files_.emplace(normal(name), parsed_file(name, [&] { return std::string(text); }));
    unsearched_.push_back(normal(name));
    for (const std::string& stem : stems_of(base_of(name))) {
      add_kin(stem);
    }
    while (!unsearched_.empty()) {
      const std::string file = unsearched_.back();
      unsearched_.pop_back();
      follow_imports(file);
    }
  }

  std::map<std::string, DocumentNode> take() { return std::move(files_); }

 private:
  void add(const std::string& file) {
    constexpr std::size_t most_files = 1000;
    const fs::path path = directory_ / file.substr(0, file.ends_with(']') ? file.rfind('[') : file.size());
    if (std::error_code error; !files_.contains(file) && fs::is_regular_file(path, error)) {
      if (files_.size() == most_files) {
        throw InputError(name_ + " brings in more than 1000 files");
      }
      files_.emplace(file, parsed_file(file, [&] { return read_file(path); }));
      unsearched_.push_back(file);
    }
  }

  void add_kin(const fs::path& stem) {
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(fs::absolute(directory_ / stem).parent_path(), error)) {
      const fs::path& path = entry.path();
      const std::string own = stem.filename().string();
      if ((path.stem() == own || path.stem().string().starts_with(own + "-")) &&
          std::find(extensions.begin(), extensions.end(), path.extension().string()) != extensions.end()) {
        add(normal(fs::path(stem).replace_filename(path.filename())));
      }
    }
  }

  /// Also cuts each remote location down to its kind, because its address may hold a password.
  void follow_imports(const std::string& file) {
    for (DocumentNode& document : files_.at(file).items) {
      for (DocumentNode& property : document.items) {
        if (!canonical(property.key).starts_with("spring.config.import")) {
          continue;
        }
        std::string kept;
        for (const Import& import : imports_in(property.text, name_, file)) {
          kept += (kept.empty() ? "" : ",") + import.shown;
        }
        for (const Import& import : imports_in(property.text + "," + with_defaults(property.text), name_, file)) {
          // A placeholder may stand for any file whose name starts in the same way.
          const std::size_t open = import.file.find("-${");
          add(import.file);
          if (!import.file.empty()) {
            add_kin(open != std::string::npos ? import.file.substr(0, open) : stem_of(import.file));
          }
        }
        property.text = kept;
      }
    }
  }

  fs::path directory_;
  std::string name_;
  std::map<std::string, DocumentNode> files_;
  std::vector<std::string> unsearched_;
};

/// Joins the items of each list that is written as `name[0]`, `name[1]` and so on.
Document with_joined_lists(const Document& document) {
  static const Pattern item(R"(^spring\..*[^.](\.?\[\d{1,9}\]|\.\d{1,9})$)");
  Document joined;
  std::map<std::string, std::map<int, Property>> lists;
  for (const Property& property : document) {
    if (!item.found_in(property.name)) {
      joined.push_back(property);
      continue;
    }
    const std::size_t index = property.name.find_last_of(".[");
    const std::string name = property.name.substr(0, property.name.find_last_not_of('.', index - 1) + 1);
    lists[canonical(name)][std::stoi(property.name.substr(index + 1))] = {name, property.value, property.where};
  }
  for (const auto& [name, items] : lists) {
    Property list = items.begin()->second;
    for (auto next = std::next(items.begin()); next != items.end(); ++next) {
      list.value += "," + next->second.value;
    }
    // Spring looks at the items only if the list has no value of its own.
    if (std::none_of(joined.begin(), joined.end(),
                     [&](const Property& each) { return canonical(each.name) == canonical(list.name); })) {
      joined.push_back(list);
    }
  }
  return joined;
}

}  // namespace

std::map<std::string, DocumentNode> read_family(const fs::path& directory, const std::string& name) {
  std::map<std::string, DocumentNode> files = FamilyReader(directory, name).take();
  const std::set<std::string> needed = needed_names(files);
  for (auto& entry : files) {
    for (DocumentNode& document : entry.second.items) {
      drop_the_unneeded(document, needed);
    }
  }
  return files;
}

std::vector<Document> documents_in(const DocumentNode& file) {
  if (file.kind == DocumentNode::Kind::scalar) {
    throw InputError(file.text);
  }
  std::vector<Document> documents;
  for (const DocumentNode& map : file.items) {
    Document document;
    for (const DocumentNode& property : map.items) {
      document.push_back({property.key, property.text, property.where});
    }
    documents.push_back(with_joined_lists(document));
  }
  return documents;
}

}  // namespace brokersim::spring
