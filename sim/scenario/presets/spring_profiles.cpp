#include "sim/scenario/presets/spring_profiles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "sim/scenario/presets/profile_expression.hpp"
#include "sim/scenario/presets/spring_locations.hpp"

namespace brokersim::spring {
namespace {

/// Loads the files twice, as Spring does: first without profiles, to learn which are active, and then with them. Each
/// pass goes from the strongest document to the weakest, and a file belongs to the first that imports it.
class Chooser {
 public:
  Chooser(const Launch& launch, std::vector<std::string>& notes)
      : launch_(launch), given_(launch.variables, notes), so_far_(given_) {}

  Choice choose() {
    load_all();
    choose_profiles();
    knows_profiles_ = true;
    load_all();
    return std::move(choice_);
  }

 private:
  using Files = std::vector<std::string>;
  using Documents = std::vector<Document>;

  void load_all() {
    Files main;
    Files bootstrap;
    for (const std::string& stem : stems_of(base_of(launch_.file))) {
      for (const char* extension : extensions) {
        (stem != base_of(launch_.file) && stem.ends_with("bootstrap") ? bootstrap : main).push_back(stem + extension);
      }
    }
    Documents found;
    if (const Property* import = given_.find("spring.config.import")) {
      load_imports(*import, launch_.file, 1, found);
    }
    load({main}, "", 0, found);
    load({bootstrap}, "", 0, found);
    choice_.documents.assign(found.rbegin(), found.rend());
    so_far_ = given_;
    for (const Document& document : choice_.documents) {
      so_far_.take(document);
    }
  }

  /// Adds the documents of some locations, each of which may be several files. `depth` counts the imports that led
  /// here.
  void load(const std::vector<Files>& locations, const std::string& importer, int depth, Documents& found) {
    if (!knows_profiles_) {
      early_importers_.insert(importer);
    }
    // What was imported without profiles has all its profile files above it. Otherwise each is above its own location.
    const bool is_lifted = depth == 1 && !profile_files_.contains(importer.substr(0, importer.rfind(':')));
    const bool is_early = is_lifted || early_importers_.contains(importer);
    Files plain;
    Files of_profiles;
    for (const Files& files : locations) {
      claim(files, "", importer, plain);
      for (const std::string& profile : choice_.profiles) {
        claim(files, "-" + profile, importer, is_early ? of_profiles : plain);
      }
    }
    const auto first = static_cast<std::ptrdiff_t>(found.size());
    for (auto file = plain.rbegin(); file != plain.rend(); ++file) {
      load_file(*file, depth, found);
    }
    Documents stronger;
    for (auto file = of_profiles.rbegin(); file != of_profiles.rend(); ++file) {
      load_file(*file, depth, is_lifted ? lifted_ : stronger);
    }
    found.insert(found.begin() + first, stronger.begin(), stronger.end());
    if (depth == 0) {
      found.insert(found.begin() + first, lifted_.begin(), lifted_.end());
      lifted_.clear();
    }
  }

  void claim(const Files& files, const std::string& suffix, const std::string& importer, Files& claimed) {
    for (const std::string& each : files) {
      const std::string file =
          suffix.empty() ? each : stem_of(each) + suffix + std::filesystem::path(each).extension().string();
      if (importers_.try_emplace(file, importer).first->second != importer ||
          std::find(claimed.begin(), claimed.end(), file) != claimed.end()) {
        continue;
      }
      claimed.push_back(file);
      if (!suffix.empty()) {
        profile_files_.insert(file);
      }
      for (const Document& document : launch_.read(file)) {
        if (applies(document)) {
          so_far_.take(document);
        }
      }
    }
  }

  void load_file(const std::string& file, int depth, Documents& found) {
    const Documents documents = launch_.read(file);
    for (auto document = documents.rbegin(); document != documents.rend(); ++document) {
      const bool is_active = applies(*document);
      for (const std::string name : {"active", "include", "default"}) {
        const Property* chooser = find_in(*document, "spring.profiles." + name);
        if (chooser != nullptr && (profile_files_.contains(file) || profile_condition(*document) != nullptr)) {
          choice_.misplaced = *chooser;
        }
      }
      const Property* import = find_in(*document, "spring.config.import");
      if (is_active && import != nullptr && given_.find(import->name) == nullptr) {
        load_imports(*import, file, depth + 1, found);
      }
      if (is_active) {
        found.push_back(*document);
      }
    }
  }

  void load_imports(const Property& property, const std::string& importer, int depth, Documents& found) {
    constexpr int deepest = 20;
    if (depth > deepest) {
      throw InputError(property.where, "imports are nested more than 20 deep");
    }
    std::vector<Files> locations;
    for (const Import& import : imports_in(so_far_.value_of(property), launch_.file, importer)) {
      if (import.is_remote) {
        throw not_modelled(property, fmt::format("brings in settings from `{}`, which is not read. Save those of "
                                                 "RabbitMQ in a profile's file",
                                                 import.shown));
      }
      Files& files = locations.emplace_back(Files{import.file});
      for (const char* extension : extensions) {
        if (import.file.ends_with(".*")) {
          files.push_back(stem_of(import.file) + extension);
        }
      }
      if (std::all_of(files.begin(), files.end(),
                      [&](const std::string& file) { return launch_.read(file).empty(); })) {
        const std::string missing = fmt::format("names {}, which is not beside {}", import.shown, launch_.file);
        if (!import.is_optional) {
          throw not_modelled(property, missing);
        }
        so_far_.note(property, missing + ". If production has it, put a copy there");
      }
    }
    load(locations, fmt::format("{}:{}", importer, property.where.line), depth, found);
  }

  [[nodiscard]] bool applies(const Document& document) const {
    const Property* condition = profile_condition(document);
    if (condition != nullptr && canonical(condition->name) == "spring.profiles" && launch_.boot_version > 2) {
      throw InputError(condition->where,
                       "Spring Boot 3 and 4 refuse spring.profiles; write spring.config.activate.on-profile, or "
                       "`client: spring-boot-2`");
    }
    if (condition != nullptr &&
        (!knows_profiles_ ||
         !profiles_match({condition->name, so_far_.value_of(*condition), condition->where}, choice_.profiles))) {
      return false;
    }
    const Property* platform = find_in(document, "spring.config.activate.on-cloud-platform");
    if (platform == nullptr) {
      return true;
    }
    const auto actual = so_far_.resolved("spring.main.cloud-platform");
    if (!actual && knows_profiles_ && sets_client_keys(document)) {
      throw InputError(platform->where, shown_name(*platform) +
                                            " depends on where the application runs. Give the client "
                                            "`spring_variables: {spring.main.cloud-platform: kubernetes}`, or `none`");
    }
    return actual && canonical(actual->value) == canonical(platform->value);
  }

  [[nodiscard]] std::vector<std::string> listed(const Property* property) const {
    return property != nullptr ? split_list(so_far_.value_of(*property)) : std::vector<std::string>{};
  }

  // Unlike any other key, the includes of all documents add up, those of the strongest document first.
  void choose_profiles() {
    activate(listed(given_.find("spring.profiles.include")));
    for (auto document = choice_.documents.rbegin(); document != choice_.documents.rend(); ++document) {
      activate(listed(find_in(*document, "spring.profiles.include")));
    }
    activate(launch_.profiles ? *launch_.profiles : listed(so_far_.find("spring.profiles.active")));
    if (choice_.profiles.empty()) {
      activate(listed(so_far_.find("spring.profiles.default")));
    }
    if (choice_.profiles.empty()) {
      activate({"default"});
    }
  }

  void activate(const std::vector<std::string>& profiles) {
    for (const std::string& profile : profiles) {
      if (add_profile(choice_.profiles, profile, launch_)) {
        activate(listed(so_far_.find("spring.profiles.group." + profile)));
      }
    }
  }

  const Launch& launch_;
  /// Has only the variables.
  Environment given_;
  /// Fills in the placeholders of the keys that decide what is loaded.
  Environment so_far_;
  bool knows_profiles_ = false;
  /// The place that imports each file.
  std::map<std::string, std::string> importers_;
  std::set<std::string> early_importers_;
  std::set<std::string> profile_files_;
  /// The profile files of what a main file imports, which outrank the main file's own.
  Documents lifted_;
  Choice choice_;
};

}  // namespace

Choice choose_documents(const Launch& launch, std::vector<std::string>& notes) {
  return Chooser(launch, notes).choose();
}

const Property* find_in(const Document& document, std::string_view name) {
  const std::string wanted = canonical(name);
  const auto found = std::find_if(document.rbegin(), document.rend(),
                                  [&](const Property& each) { return canonical(each.name) == wanted; });
  return found != document.rend() ? &*found : nullptr;
}

const Property* profile_condition(const Document& document) {
  for (const char* name : {"spring.profiles", "spring.config.activate.on-profile"}) {
    if (const Property* condition = find_in(document, name); condition != nullptr && !condition->value.empty()) {
      return condition;
    }
  }
  return nullptr;
}

bool sets_client_keys(const Document& document) {
  return std::any_of(document.begin(), document.end(),
                     [](const Property& each) { return affects_clients(canonical(each.name)); });
}

bool add_profile(std::vector<std::string>& profiles, const std::string& profile, const Launch& launch) {
  constexpr std::size_t most_profiles = 100;
  if (profile.empty() || std::find(profiles.begin(), profiles.end(), profile) != profiles.end()) {
    return false;
  }
  if (profiles.size() == most_profiles || profile.find('/') != std::string::npos) {
    throw InputError(launch.file + ": more than 100 profiles are active, or one has a / in its name");
  }
  profiles.push_back(profile);
  return true;
}

}  // namespace brokersim::spring
