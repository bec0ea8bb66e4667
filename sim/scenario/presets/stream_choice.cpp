#include "sim/scenario/presets/stream_choice.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/support/pattern.hpp"
#include "sim/formats/input/scalars.hpp"

namespace brokersim::spring {
namespace {

std::vector<std::string> listed_in(const Environment& application, const std::vector<std::string>& keys) {
  std::vector<std::string> names;
  for (const std::string& key : keys) {
    std::string list = application.resolved(key).value_or(Property{}).value;
    std::replace(list.begin(), list.end(), ';', ',');
    std::erase(list, '|');
    for (const std::string& name : split_list(list)) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string> defined_functions(const Environment& application) {
  return listed_in(application, {"spring.cloud.function.definition", "spring.cloud.stream.function.definition"});
}

/// The name that a function gives its binding, such as `bill-in-0`, for one that `function.bindings` has renamed.
std::string functional_name(const Environment& application, const std::string& name) {
  for (const auto& [rest, property] : application.below("spring.cloud.stream.function.bindings")) {
    if (application.value_of(*property) == name) {
      return name_from(property->name, 5);
    }
  }
  return name;
}

std::string renamed(const Environment& application, const std::string& functional) {
  const auto name = application.resolved("spring.cloud.stream.function.bindings." + functional);
  return name ? name->value : functional;
}

/// Only the code knows the direction of a binding that has neither a function's name nor keys of one role.
bool may_have_role(const Environment& application, const std::string& name, bool is_input) {
  static const Pattern functional("-(in|out)-\\d+$");
  if (const std::string own = functional_name(application, name); functional.found_in(own)) {
    return own.substr(0, own.rfind('-')).ends_with("-in") == is_input;
  }
  const auto has_keys = [&](const char* role) {
    return !application.below(fmt::format("{}bindings.{}.{}", stream_prefix, name, role)).empty() ||
           !application.below(fmt::format("{}rabbit.bindings.{}.{}", stream_prefix, name, role)).empty();
  };
  const auto is_called = [&](const char* word) { return canonical(name).find(word) != std::string::npos; };
  if (is_called("input") != is_called("output")) {
    return is_called("input") == is_input;
  }
  return has_keys("consumer") == has_keys("producer") || has_keys("consumer") == is_input;
}

/// The bindings that have keys, each with one of them.
std::map<std::string, Property> named_bindings(const Environment& application) {
  std::map<std::string, std::pair<std::string, Property>> by_canonical_name;
  for (const auto& [section, depth] : {std::pair{"bindings", 4U}, {"rabbit.bindings", 5U}}) {
    for (const auto& [rest, property] : application.below(std::string(stream_prefix) + section)) {
      // A name in brackets may have dots in it.
      const std::string written = name_from(property->name, depth);
      const std::size_t end = std::min({written.find(".consumer."), written.find(".producer."), written.rfind('.')});
      const std::string name =
          written.substr(0, property->name.find('[') != std::string::npos ? end : written.find('.'));
      if (rest.ends_with(".destination") ||
          (end != std::string::npos && !by_canonical_name.contains(canonical(name)))) {
        by_canonical_name[canonical(name)] = {name, *property};
      }
    }
  }
  std::map<std::string, Property> named;
  for (const auto& entry : by_canonical_name) {
    named.insert(entry.second);
  }
  return named;
}

void check_that_it_starts(const StreamBinding& input, const Environment& application) {
  const std::string name = functional_name(application, input.name());
  const std::size_t end = name.rfind("-in-");
  std::vector<std::string> functions = defined_functions(application);
  if (end == std::string::npos || functions.empty()) {
    return;
  }
  for (const std::string& more :
       listed_in(application, {"spring.cloud.stream.input-bindings", "spring.cloud.stream.pollable-source"})) {
    functions.push_back(more.substr(0, more.rfind("-in-")));
  }
  if (std::find(functions.begin(), functions.end(), name.substr(0, end)) == functions.end()) {
    throw InputError(
        input.origin().where,
        fmt::format("Spring never starts the binding {}: spring.cloud.function.definition has no function '{}'",
                    input.name(), name.substr(0, end)));
  }
}

std::vector<std::string> places_of(const StreamBinding& binding, const std::vector<std::string>& wanted) {
  std::vector<std::string> places;
  if (!binding.is_input()) {
    return {binding.exchange_for(binding.destinations().front())};
  }
  for (const StreamBinding::Queue& queue : binding.queues(wanted)) {
    places.push_back(queue.name());
  }
  return places;
}

StreamBinding named_by(const DocumentNode& named, const std::vector<StreamBinding>& candidates, bool may_be_new,
                       bool is_consumer, const Environment& application) {
  std::vector<std::string> names;
  for (const StreamBinding& candidate : candidates) {
    if (candidate.name() == named.text) {
      return candidate;
    }
    names.push_back(candidate.name());
  }
  if (!may_be_new) {
    throw named.error(fmt::format("spring_binding: the file has no {} '{}' on the rabbit binder. {}",
                                  is_consumer ? "input" : "output", named.text, suggestion(named.text, names)));
  }
  return {application, named.text, is_consumer, {named.key, named.text, named.where}};
}

}  // namespace

std::vector<StreamBinding> stream_bindings(const Environment& application, bool are_inputs) {
  std::vector<StreamBinding> found;
  std::map<std::string, Property> named = named_bindings(application);
  // A function without any keys still has its input.
  const Property* definition = application.find("spring.cloud.function.definition");
  if (are_inputs && definition != nullptr && !application.below("spring.cloud.stream").empty()) {
    for (const std::string& function : defined_functions(application)) {
      if (!named.contains(renamed(application, function + "-out-0"))) {
        named.try_emplace(renamed(application, function + "-in-0"), *definition);
      }
    }
  }
  for (const auto& [name, origin] : named) {
    if (may_have_role(application, name, are_inputs)) {
      found.emplace_back(application, name, are_inputs, origin);
    }
  }
  std::erase_if(found, [](const StreamBinding& binding) { return !binding.is_on_rabbit(); });
  return found;
}

std::optional<StreamBinding> binding_of(const DocumentNode& client, bool is_consumer, const Environment& application,
                                        const std::vector<StreamBinding>& candidates) {
  const DocumentNode* named = client.find("spring_binding");
  if (named != nullptr && read_text(*named) == "none") {
    return std::nullopt;
  }

  const char* key = is_consumer ? "queue" : "exchange";
  const std::vector<std::string> wanted = names_at(client, key);
  std::vector<StreamBinding> chosen;
  std::vector<std::string> offers;
  if (named != nullptr) {
    // StreamBridge makes a binding for any name that it is given.
    const bool may_be_new = candidates.empty() || (!is_consumer && wanted == std::vector{named->text});
    chosen.push_back(named_by(*named, candidates, may_be_new, is_consumer, application));
  }
  for (std::size_t index = 0; named == nullptr && index < candidates.size(); ++index) {
    const std::vector<std::string> places = places_of(candidates[index], wanted);
    offers.push_back(fmt::format("{} ({} {})", candidates[index].name(), key, fmt::join(places, ", ")));
    if (wanted.empty() ||
        std::find_first_of(places.begin(), places.end(), wanted.begin(), wanted.end()) != places.end()) {
      chosen.push_back(candidates[index]);
    }
  }
  if (chosen.size() == 1) {
    if (is_consumer) {
      check_that_it_starts(chosen.front(), application);
    }
    return std::move(chosen.front());
  }
  const auto has_defaults = [&](const char* root) {
    return !application.below(fmt::format("{}{}default.{}", stream_prefix, root, is_consumer ? "consumer" : "producer"))
                .empty();
  };
  if (candidates.empty() && !has_defaults("") && !has_defaults("rabbit.")) {
    return std::nullopt;
  }
  throw client.find("spring_config")
      ->error(fmt::format(
          "which binding of spring.cloud.stream is '{}'? Give it `spring_binding`: {}, or `none` for a plain {}",
          client.text_of("name"), offers.empty() ? "its name" : fmt::format("{}", fmt::join(offers, ", ")),
          is_consumer ? "@RabbitListener" : "RabbitTemplate"));
}

std::optional<StreamBinding> output_after(const StreamBinding& input, const Environment& application,
                                          const std::vector<StreamBinding>& outputs) {
  const std::string name = functional_name(application, input.name());
  if (!name.ends_with("-in-0")) {
    return std::nullopt;
  }
  const std::string wanted = renamed(application, name.substr(0, name.rfind("-in-")) + "-out-0");
  const auto output =
      std::find_if(outputs.begin(), outputs.end(), [&](const StreamBinding& each) { return each.name() == wanted; });
  return output != outputs.end() ? std::optional(*output) : std::nullopt;
}

}  // namespace brokersim::spring
