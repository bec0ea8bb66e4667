#include "sim/scenario/rabbitmq_conf.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

#include "core/support/pattern.hpp"
#include "sim/formats/input/conf_file.hpp"
#include "sim/formats/input/scalars.hpp"
#include "sim/scenario/rabbitmq_conf_keys.hpp"

namespace brokersim {
namespace conf {
namespace {

const std::vector<DocumentNode>& files_of(const Source& source) {
  static const std::vector<DocumentNode> none;
  const DocumentNode* broker = source.document().find("broker");
  const DocumentNode* name = broker != nullptr ? broker->find("config") : nullptr;
  return name != nullptr ? source.parts().attachments.at(name->text)->items : none;
}

/// A `$(name)` stands for another setting, or else for a variable of the node's environment, which is not known here.
/// Only applied settings are put in, as any other may be a secret.
std::string substituted(std::string value, const std::vector<DocumentNode>& settings) {
  constexpr int most_substitutions = 8;
  for (int round = 0; round < most_substitutions; ++round) {
    const std::size_t start = value.find("$(");
    const std::size_t end = value.find(')', start);
    if (end == std::string::npos) {
      break;
    }
    const std::string name = boost::trim_copy(value.substr(start + 2, end - start - 2));
    const auto other =
        std::find_if(settings.begin(), settings.end(), [&](const DocumentNode& each) { return each.key == name; });
    if (other == settings.end() || applied_as(name) == nullptr) {
      break;
    }
    value.replace(start, end + 1 - start, other->text);
  }
  return value;
}

/// Since 3.13, only a unit with an `i` counts in powers of 1,024.
std::string bytes_in(const DocumentNode& setting) {
  static const Pattern form("^[0-9]{1,16}([kmgtp](i|b|ib)?)?$");
  const std::string text = boost::to_lower_copy(setting.text);
  if (!form.found_in(text)) {
    throw expected(setting, "a whole number with no space before its unit, such as 1536MB or 2GiB, as RabbitMQ does");
  }
  const std::size_t unit = text.find_first_not_of("0123456789");
  const std::size_t power = unit == std::string::npos ? 0 : std::string_view("kmgtp").find(text[unit]) + 1;
  const double base = text.find('i') != std::string::npos ? 1024 : 1000;
  return fmt::format("{:.0f}", std::stod(text.substr(0, unit)) * std::pow(base, power));
}

/// The value as a scenario would have it.
std::string translated(const DocumentNode& setting, const Applied& applied) {
  static const Pattern whole("^[0-9]+$");
  static const Pattern decimal(R"(^[0-9]+(\.[0-9]+)?$)");
  if (setting.text.find("$(") != std::string::npos) {
    throw setting.error(fmt::format("{}: {} gets its value on the node, so give that value as broker.{}", setting.key,
                                    setting.text, applied.key));
  }
  const auto checked = [&](const Pattern& form, const char* what) {
    if (!form.found_in(setting.text)) {
      throw expected(setting, what);
    }
    return setting.text;
  };
  switch (applied.unit) {
    case Unit::information: return bytes_in(setting);
    case Unit::milliseconds: return checked(whole, "a whole number of milliseconds, with no unit") + "ms";
    case Unit::seconds: return checked(whole, "a whole number of seconds, with no unit") + "s";
    case Unit::count: return checked(whole, "a whole number, with no unit");
    case Unit::number: return fmt::format("{}", std::stod(checked(decimal, "a number such as 0.6").substr(0, 32)));
    case Unit::flag: return checked(Pattern("^(true|false)$"), "true or false");
    case Unit::word: break;
  }
  // A queue type may also be given by its Erlang module.
  const std::string type =
      checked(Pattern("^(classic|quorum|stream|rabbit_(classic|quorum|stream)_queue)$"), "classic, quorum or stream");
  return type.starts_with("rabbit_") ? type.substr(type.find('_') + 1, type.rfind('_') - type.find('_') - 1) : type;
}

/// The absolute and the relative form of a limit are one setting.
std::string_view without_form(std::string_view key) { return key.substr(0, key.find("_relative")); }

}  // namespace
}  // namespace conf

// A setting that is not applied is kept as a null, with its caveat as the text.
DocumentNode read_rabbitmq_conf(const std::filesystem::path& directory, const std::string& name) {
  const ConfFiles read = read_conf_files(directory, name);
  DocumentNode files{.kind = DocumentNode::Kind::map};
  for (const std::string& file : read.names) {
    files.items.push_back({.kind = DocumentNode::Kind::map, .key = file});
  }
  const auto add_caveat = [&](const std::string& what, std::string_view caveat, const Location& where) {
    files.find(*where.source)->items.push_back({.key = what, .text = std::string(caveat), .where = where});
  };
  for (DocumentNode setting : read.settings) {
    if (conf::applied_as(setting.key) != nullptr) {
      setting.text = conf::substituted(setting.text, read.settings);
      files.find(*setting.where.source)->items.push_back(setting);
    } else if (const std::string_view caveat = conf::caveat_for(setting.key, setting.text); !caveat.empty()) {
      add_caveat(setting.key, caveat, setting.where);
    }
  }
  for (const DocumentNode& include : read.idle_includes) {
    add_caveat("include " + include.text, "No such file is here", include.where);
  }
  if (std::error_code error;
      std::filesystem::exists((directory / read.names.front()).parent_path() / "advanced.config", error)) {
    add_caveat("advanced.config", "That file is not read, though the node lets it override the others",
               {std::make_shared<const std::string>(read.names.front())});
  }
  return files;
}

DocumentNode configured_broker(const Source& source) {
  const DocumentNode* written = source.document().find("broker");
  DocumentNode broker = written != nullptr ? *written : DocumentNode{.key = "broker"};
  std::vector<std::pair<const DocumentNode*, const conf::Applied*>> settings;
  for (const DocumentNode& file : conf::files_of(source)) {
    for (const DocumentNode& setting : file.items) {
      if (setting.kind == DocumentNode::Kind::scalar) {
        settings.emplace_back(&setting, conf::applied_as(setting.key));
      }
    }
  }
  // The absolute form of a limit wins over the relative one, wherever they stand.
  std::stable_partition(settings.begin(), settings.end(),
                        [](const auto& each) { return !each.first->key.ends_with(".relative"); });
  for (const auto& [setting, applied] : settings) {
    const auto is_the_same = [key = conf::without_form(applied->key)](const DocumentNode& item) {
      return conf::without_form(item.key) == key;
    };
    if (std::none_of(broker.items.begin(), broker.items.end(), is_the_same)) {
      broker.items.push_back({.kind = DocumentNode::Kind::scalar,
                              .key = std::string(applied->key),
                              .text = conf::translated(*setting, *applied),
                              .where = setting->where});
    }
  }
  return broker;
}

void note_unapplied_settings(const Source& source, std::vector<std::string>& notes) {
  std::map<std::string, std::vector<std::string>> names_by_caveat;
  for (const DocumentNode& file : conf::files_of(source)) {
    for (const DocumentNode& setting : file.items) {
      if (setting.kind == DocumentNode::Kind::null) {
        names_by_caveat[setting.text].push_back(
            setting.where.line == 0 ? setting.key
                                    : fmt::format("{} ({}:{})", setting.key, file.key, setting.where.line));
      }
    }
  }
  for (const auto& [caveat, names] : names_by_caveat) {
    notes.push_back(fmt::format("Not applied: {}. {}.", fmt::join(names, ", "), caveat));
  }
}

bool is_in_rabbitmq_conf(const Source& source, const Location& where) {
  const std::vector<DocumentNode>& files = conf::files_of(source);
  return where.source &&
         std::any_of(files.begin(), files.end(), [&](const DocumentNode& file) { return file.key == *where.source; });
}

}  // namespace brokersim
