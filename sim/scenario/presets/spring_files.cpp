#include "sim/scenario/presets/spring_files.hpp"

#include <functional>
#include <set>

#include "core/support/pattern.hpp"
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
  const auto starts = [&](const char* start) { return name.starts_with(start); };
  const auto holds = [&](const char* word) { return name.find(word) != std::string::npos; };
  return (starts("spring.profiles") || starts("spring.config.activate.") || starts("spring.rabbitmq.listener.") ||
          starts("spring.rabbitmq.template.") || starts("spring.rabbitmq.publisher") ||
          starts("spring.rabbitmq.requested") || starts("spring.rabbitmq.cache.") ||
          starts("spring.rabbitmq.virtualhost") || starts("spring.rabbitmq.dynamic")) &&
         !holds("password") && !holds("secret");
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
    const bool may_be_meant = name.find("rabbit") != std::string::npos || name == "spring.config.import";
    return !needed.contains(name) && (!may_be_meant || property.text.empty());
  });
  for (DocumentNode& property : document.items) {
    if (!needed.contains(canonical(property.key))) {
      property.key = without_misplaced_value(property.key);
      property.text = "(left out)";
    }
  }
}

}  // namespace

std::map<std::string, DocumentNode> read_family(const fs::path& directory, const std::string& name) {
  // The named file must be readable, and the others only if their profile is active.
  const std::string text = read_file(directory / name);
  std::map<std::string, DocumentNode> files{{name, parsed_file(name, [&] { return std::string(text); })}};
  const std::string stem = fs::path(name).stem().string();
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(fs::absolute(directory / name).parent_path(), error)) {
    const fs::path& path = entry.path();
    const bool is_kin = path.stem() == stem || path.stem().string().starts_with(stem + "-");
    if (is_kin && (path.extension() == ".yaml" || path.extension() == ".yml" || path.extension() == ".properties") &&
        entry.is_regular_file(error)) {
      const std::string other = fs::path(name).replace_filename(path.filename()).string();
      files.emplace(other, parsed_file(other, [&] { return read_file(directory / other); }));
    }
  }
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
    Document& document = documents.emplace_back();
    for (const DocumentNode& property : map.items) {
      document.push_back({property.key, property.text, property.where});
    }
  }
  return documents;
}

}  // namespace brokersim::spring
