#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "sim/scenario/presets/profile_expression.hpp"
#include "sim/scenario/presets/spring_locations.hpp"
#include "sim/scenario/presets/spring_profiles.hpp"

namespace brokersim::spring {
namespace {

/// Takes one profile after the other, and each overrides those before it. Any document may bring in further ones.
class OldChooser {
 public:
  OldChooser(const Launch& launch, std::vector<std::string>& notes)
      : launch_(launch), so_far_(launch.variables, notes) {
    for (const std::string& stem : stems_of(base_of(launch.file))) {
      for (const char* extension : extensions) {
        files_.emplace(files_.begin(), stem, extension);
      }
    }
  }

  Choice choose() {
    include(listed(so_far_.find("spring.profiles.include")));
    activate(launch_.profiles ? *launch_.profiles : listed(so_far_.find("spring.profiles.active")));
    wants_default_ = waiting_.empty();
    load_profile("");
    const auto plain = static_cast<std::ptrdiff_t>(choice_.documents.size());
    while (!waiting_.empty() || wants_default_) {
      if (waiting_.empty()) {
        waiting_.emplace_back("default");
        has_defaulted_ = std::exchange(wants_default_, false);
      }
      const std::string profile = waiting_.front();
      waiting_.pop_front();
      if (add_profile(choice_.profiles, profile, launch_)) {
        load_profile(profile);
      }
    }
    is_done_ = true;
    // A document that names no active profile, as with `!test`, ranks just above those without a condition.
    // Among these, the earlier wins.
    std::vector<Document> unnamed;
    for (const auto& [stem, extension] : files_) {
      const std::vector<Document> found = documents_of(stem + extension, [&](const Property* condition) {
        return condition != nullptr && profiles_match(*condition, accepted());
      });
      unnamed.insert(unnamed.end(), found.rbegin(), found.rend());
    }
    choice_.documents.insert(choice_.documents.begin() + plain, unnamed.begin(), unnamed.end());
    return std::move(choice_);
  }

 private:
  void load_profile(const std::string& profile) {
    const auto is_plain = [](const Property* condition) { return condition == nullptr; };
    const auto names_it = [&](const Property* condition) {
      const std::vector<std::string> names = split_list(condition != nullptr ? condition->value : "");
      return std::find(names.begin(), names.end(), profile) != names.end() && profiles_match(*condition, accepted());
    };
    const auto first = static_cast<std::ptrdiff_t>(choice_.documents.size());
    const auto load = [&](const std::string& file, const auto& filter) {
      const std::vector<Document> found = documents_of(file, filter);
      choice_.documents.insert(choice_.documents.begin() + first, found.begin(), found.end());
      std::for_each(found.begin(), found.end(), [&](const Document& document) { follow(document); });
    };
    for (const auto& [stem, extension] : files_) {
      if (profile.empty()) {
        load(stem + extension, is_plain);
        continue;
      }
      load(fmt::format("{}-{}{}", stem, profile, extension), is_plain);
      load(fmt::format("{}-{}{}", stem, profile, extension), names_it);
      for (const std::string& earlier : choice_.profiles) {
        if (earlier != profile) {
          load(fmt::format("{}-{}{}", stem, earlier, extension), names_it);
        }
      }
      load(stem + extension, names_it);
    }
  }

  template <typename Filter>
  std::vector<Document> documents_of(const std::string& file, const Filter& filter) {
    const std::vector<Document> all = launch_.read(file);
    std::vector<Document> found;
    for (std::size_t index = 0; index < all.size(); ++index) {
      const Property* condition = find_in(all[index], "spring.profiles");
      if (filter(condition != nullptr && !condition->value.empty() ? condition : nullptr) &&
          (loaded_.emplace(file, index).second || !is_done_)) {
        found.push_back(all[index]);
      }
    }
    return found;
  }

  /// The files of `default` are loaded beside included profiles, but a condition no longer sees it.
  [[nodiscard]] std::vector<std::string> accepted() const {
    std::vector<std::string> profiles = choice_.profiles;
    if (profiles.size() > 1 && has_defaulted_) {
      std::erase(profiles, "default");
    }
    return profiles;
  }

  void follow(const Document& document) {
    so_far_.take(document);
    activate(listed(find_in(document, "spring.profiles.active")));
    include(listed(find_in(document, "spring.profiles.include")));
  }

  [[nodiscard]] std::vector<std::string> listed(const Property* property) const {
    return property != nullptr ? split_list(so_far_.value_of(*property)) : std::vector<std::string>{};
  }

  void include(const std::vector<std::string>& profiles) {
    waiting_.insert(waiting_.begin(), profiles.begin(), profiles.end());
  }

  /// Only the first list of active profiles counts.
  void activate(const std::vector<std::string>& profiles) {
    if (!profiles.empty() && !std::exchange(is_activated_, true)) {
      waiting_.insert(waiting_.end(), profiles.begin(), profiles.end());
      wants_default_ = false;
    }
  }

  const Launch& launch_;
  Environment so_far_;
  /// Stems and extensions, the strongest first.
  std::vector<std::pair<std::string, std::string>> files_;
  std::deque<std::string> waiting_;
  std::set<std::pair<std::string, std::size_t>> loaded_;
  bool is_activated_ = false;
  bool wants_default_ = false;
  bool has_defaulted_ = false;
  bool is_done_ = false;
  Choice choice_;
};

}  // namespace

Choice choose_documents_before_2_4(const Launch& launch, std::vector<std::string>& notes) {
  return OldChooser(launch, notes).choose();
}

}  // namespace brokersim::spring
