#pragma once

#include <functional>
#include <map>
#include <optional>

#include "sim/scenario/presets/spring_syntax.hpp"

namespace brokersim::spring {

/// What an application is started with.
struct Launch {
  std::string file;
  /// If these are not given, the file's own settings activate profiles.
  std::optional<std::vector<std::string>> profiles;
  /// The values for placeholders. The real environment is never read, so a scenario gives the same result everywhere.
  std::map<std::string, std::string> variables;
  /// Returns the documents of a file, or none if there is no such file.
  std::function<std::vector<Document>(const std::string&)> read;
};

/// The properties that count, once profiles have chosen among documents and files.
class Environment {
 public:
  Environment(Launch launch, std::vector<std::string>& notes);

  /// Properties are keyed by canonical name.
  [[nodiscard]] const std::map<std::string, Property>& properties() const { return properties_; }
  [[nodiscard]] const Property* find(std::string_view name) const;
  /// Returns the value with its placeholders filled in. Throws InputError if one has neither a value nor a default.
  [[nodiscard]] std::string value_of(const Property& property) const;

  /// Adds a note with the property's file, line and name, followed by `what`.
  void note(const Property& property, const std::string& what) const;

 private:
  /// Adds each note only once, however many clients read the file.
  void add_note(std::string text) const;
  void choose_profiles();
  void activate(const std::string& profile);
  [[nodiscard]] bool applies(const Document& document) const;
  void take(const Document& document);
  [[nodiscard]] std::string expand(const std::string& text, const Property& property, int& budget) const;

  Launch launch_;
  std::vector<std::string>& notes_;
  std::vector<std::string> profiles_;
  std::map<std::string, Property> properties_;
};

/// The part of the name that is safe to show: a typo such as `password:secret` makes the secret part of the name.
std::string shown_name(const Property& property);

}  // namespace brokersim::spring
