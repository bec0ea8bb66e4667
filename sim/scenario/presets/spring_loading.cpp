#include "sim/scenario/presets/spring_loading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/scenario/presets/spring_locations.hpp"
#include "sim/scenario/presets/spring_profiles.hpp"
#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {
namespace {

constexpr std::string_view old_way_key = "spring.config.use-legacy-processing";

/// All documents of the files that are loaded whatever the profiles are.
std::vector<Document> main_documents(const Launch& launch) {
  std::vector<Document> all;
  for (const std::string& stem : stems_of(base_of(launch.file))) {
    for (const char* extension : extensions) {
      const std::vector<Document> more = launch.read(stem + extension);
      all.insert(all.end(), more.begin(), more.end());
    }
  }
  return all;
}

Environment merged(const Launch& launch, const std::vector<Document>& documents, std::vector<std::string>& notes) {
  Environment environment(launch.variables, notes);
  std::for_each(documents.begin(), documents.end(), [&](const Document& document) { environment.take(document); });
  return environment;
}

/// A named file with an extension that Spring does not look for counts as the YAML file of its stem.
void admit_named_file(Launch& launch) {
  const std::string extension = std::filesystem::path(launch.file).extension().string();
  if (std::find(extensions.begin(), extensions.end(), extension) == extensions.end()) {
    launch.read = [read = launch.read, named = normal(launch.file)](const std::string& file) {
      return read(file == stem_of(named) + ".yml" ? named : file);
    };
  }
}

/// A scenario that names `application-prod.yml` means the application with that profile.
void activate_named_profile(Launch& launch) {
  const std::string base = base_of(launch.file);
  if (base == stem_of(launch.file)) {
    return;
  }
  if (main_documents(launch).empty()) {
    // The file stands alone, and so takes the place of the main file.
    launch.read = [read = launch.read, own = stem_of(launch.file), base](const std::string& file) {
      return read(file.starts_with(base) ? own + file.substr(base.size()) : file);
    };
    return;
  }
  std::vector<std::string> profiles = launch.profiles.value_or(std::vector<std::string>{});
  add_profile(profiles, stem_of(launch.file).substr(base.size() + 1), launch);
  launch.profiles = profiles;
}

/// `spring-boot-2` stands for the releases on both sides of 2.4, so the files have to show which they are written for.
bool is_loaded_the_old_way(const Launch& launch) {
  if (launch.boot_version != 2) {
    return launch.boot_version < 2;
  }
  std::vector<std::string> unheard;
  const Environment main = merged(launch, main_documents(launch), unheard);
  if (const auto wish = main.resolved(old_way_key)) {
    return flag_of(*wish);
  }
  if (!main.below("spring.config").empty() || !main.below("spring.profiles.group").empty()) {
    return false;
  }
  const Choice new_choice = choose_documents(launch, unheard);
  if (new_choice.misplaced) {
    return true;
  }
  const Environment new_way = merged(launch, new_choice.documents, unheard);
  const Environment old_way = merged(launch, choose_documents_before_2_4(launch, unheard).documents, unheard);
  for (const auto& [one, other] : {std::pair{&new_way, &old_way}, {&old_way, &new_way}}) {
    for (const auto& [name, property] : one->properties()) {
      const Property* twin = other->find(name);
      if (affects_clients(name) && (twin == nullptr || twin->value != property.value)) {
        throw InputError(property.where,
                         fmt::format("{} depends on the order of profiles, which Spring Boot 2.4 changed. Give the "
                                     "client `spring_variables: {{{}: true}}` for an older release, or else `false`",
                                     shown_name(property), old_way_key));
      }
    }
  }
  return false;
}

void note_left_out(const Launch& launch, const Choice& choice, const Environment& environment) {
  const std::vector<Document> documents = main_documents(launch);
  for (const Document& document : documents) {
    const Property* condition = profile_condition(document);
    const auto is_it = [&](const Document& chosen) {
      const Property* own = profile_condition(chosen);
      return own != nullptr && own->where.source == condition->where.source && own->where.line == condition->where.line;
    };
    if (condition != nullptr && sets_client_keys(document) &&
        std::none_of(choice.documents.begin(), choice.documents.end(), is_it)) {
      environment.note(*condition,
                       "does not hold, so its document was left out. `spring_profiles` chooses the profiles");
    }
  }
  for (const std::string& profile : launch.profiles.value_or(std::vector<std::string>{})) {
    const auto has_file = [&](const char* extension) {
      return !launch.read(fmt::format("{}-{}{}", base_of(launch.file), profile, extension)).empty();
    };
    const auto names_it = [&](const Document& document) {
      const Property* condition = profile_condition(document);
      return (condition != nullptr && condition->value.find(profile) != std::string::npos) ||
             find_in(document, "spring.profiles.group." + profile) != nullptr;
    };
    if (profile != "default" && std::none_of(extensions.begin(), extensions.end(), has_file) &&
        std::none_of(documents.begin(), documents.end(), names_it)) {
      environment.add_note(fmt::format("{} has no document and no file for the profile '{}'.", launch.file, profile));
    }
  }
  for (const auto& [name, property] : environment.properties()) {
    if (names_a_config_server(name) && !property.value.empty() && property.value != "false") {
      throw not_modelled(
          property, "brings in settings from a server, which is not read. Save those of RabbitMQ in a profile's file");
    }
  }
  if (environment.below("spring.rabbitmq").empty() && environment.below("spring.cloud.stream").empty()) {
    environment.add_note(launch.file + " sets no spring.rabbitmq key, so Spring's defaults apply.");
  }
}

}  // namespace

Environment load_environment(Launch launch, std::vector<std::string>& notes) {
  const Environment given(launch.variables, notes);
  for (const char* name : {"spring.config.name", "spring.config.location", "spring.config.additional-location",
                           "spring.application.json"}) {
    if (const Property* variable = given.find(name)) {
      throw InputError(variable->where,
                       shown_name(*variable) +
                           " is not read. Name the file in `spring_config`, and further ones in spring.config.import");
    }
  }
  admit_named_file(launch);
  activate_named_profile(launch);
  const bool is_old = is_loaded_the_old_way(launch);
  const Choice choice = is_old ? choose_documents_before_2_4(launch, notes) : choose_documents(launch, notes);
  if (const auto& misplaced = choice.misplaced) {
    throw InputError(
        misplaced->where,
        shown_name(*misplaced) + ": from 2.4 on, Spring Boot refuses this key in a profile's own file or document");
  }
  Environment environment = merged(launch, choice.documents, notes);
  for (const auto& [name, property] : environment.below("spring.config")) {
    if (is_old && (name == "import" || name.starts_with("activate."))) {
      throw InputError(property->where,
                       shown_name(*property) + " needs Spring Boot 2.4 or later, without legacy processing");
    }
  }
  note_left_out(launch, choice, environment);
  return environment;
}

}  // namespace brokersim::spring
