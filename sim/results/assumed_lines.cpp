// The defaults that a run rests on, folded so that a hundred clients take a few lines.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "sim/formats/output/folding.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/results/summary_lines.hpp"

namespace brokersim::summary {
namespace {

using Texts = std::vector<std::string>;

/// Lists of values, in the order in which their keys first came.
template <typename Key>
class Groups {
 public:
  void add(const Key& key, std::string value) {
    const auto [place, is_new] = indexes_.try_emplace(key, groups_.size());
    if (is_new) {
      groups_.emplace_back(key, Texts{});
    }
    groups_[place->second].second.push_back(std::move(value));
  }

  [[nodiscard]] const std::vector<std::pair<Key, Texts>>& all() const { return groups_; }

 private:
  std::map<Key, std::size_t> indexes_;
  std::vector<std::pair<Key, Texts>> groups_;
};

/// One line for each set of owners that share some settings, the largest first.
Texts shared_settings(const Groups<std::string>& settings_by_owner, const std::string& list, std::size_t list_size) {
  Groups<std::string> owners_by_setting;
  for (const auto& [owner, settings] : settings_by_owner.all()) {
    for (const std::string& setting : settings) {
      owners_by_setting.add(setting, owner);
    }
  }
  Groups<Texts> settings_by_owners;
  for (const auto& [setting, owners] : owners_by_setting.all()) {
    settings_by_owners.add(owners, setting);
  }
  auto groups = settings_by_owners.all();
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& one, const auto& other) { return one.first.size() > other.first.size(); });
  Texts lines;
  for (const auto& [owners, settings] : groups) {
    lines.push_back(fmt::format("{}: {}",
                                owners.size() == list_size ? "all " + grouped(list_size) + " " + list : some_of(owners),
                                fmt::join(settings, ", ")));
  }
  return lines;
}

}  // namespace

std::vector<std::string> assumed_lines(const Json& result) {
  Texts general;
  std::map<std::string, Groups<std::string>> by_list;
  for (const auto& [path, value] : result["assumed"].items()) {
    const std::size_t name = path.find_first_of(".[");
    const std::string list = path.substr(0, name);
    if (list == "publishers" || list == "consumers" || (list == "faults" && result[list].size() > most_unfolded)) {
      const std::size_t end =
          path.compare(name, 2, "[\"") == 0 ? path.find("\"]") + 2 : path.find_first_of(".[", name + 1);
      by_list[list].add(path.substr(0, end), path.substr(end + (path[end] == '.' ? 1 : 0)) + "=" + word(value));
    } else {
      general.push_back(path + "=" + word(value));
    }
  }
  Texts lines;
  if (!general.empty()) {
    lines.push_back(fmt::to_string(fmt::join(general, ", ")));
  }
  // The lists take turns, so that a summary that is cut short has the widest assumptions about each list.
  std::multimap<std::size_t, std::string> by_turn;
  for (const char* list : {"publishers", "consumers", "faults"}) {
    if (const Groups<std::string>& owners = by_list[list]; owners.all().size() > most_unfolded) {
      std::size_t turn = 0;
      for (std::string& line : shared_settings(owners, list, result[list].size())) {
        by_turn.emplace(turn++, std::move(line));
      }
    } else {
      for (const auto& [owner, settings] : owners.all()) {
        by_turn.emplace(0, fmt::format("{}: {}", owner, fmt::join(settings, ", ")));
      }
    }
  }
  for (auto& [turn, line] : by_turn) {
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace brokersim::summary
