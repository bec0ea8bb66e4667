#pragma once

#include <map>
#include <optional>

#include "sim/scenario/presets/spring_syntax.hpp"

namespace brokersim::spring {

/// The properties of one application.
class Environment {
 public:
  /// `variables` stand for its environment variables and command line: they fill in placeholders, and override the
  /// files. The real environment is never read, so a scenario gives the same result everywhere.
  Environment(const Document& variables, std::vector<std::string>& notes);

  /// Adds a document, which overrides the earlier ones.
  void take(const Document& document);
  /// The environment in which the keys below `section` count as if they stood at the top.
  [[nodiscard]] Environment within(const std::string& section, bool inherits) const;

  /// Properties are keyed by canonical name.
  [[nodiscard]] const std::map<std::string, Property>& properties() const { return properties_; }
  [[nodiscard]] const Property* find(std::string_view name) const;
  /// Returns the property with its placeholders filled in. Spring takes an empty value for none.
  [[nodiscard]] std::optional<Property> resolved(std::string_view name) const;
  /// The properties below `section`, each with the rest of its canonical name.
  [[nodiscard]] std::vector<std::pair<std::string, const Property*>> below(const std::string& section) const;
  /// Returns the value with its placeholders filled in. Throws InputError if one has neither a value nor a default.
  [[nodiscard]] std::string value_of(const Property& property) const;

  /// Adds a note with the property's file, line and name, followed by `what`.
  void note(const Property& property, const std::string& what) const;
  /// Adds each note only once, however many clients read the file.
  void add_note(std::string text) const;

 private:
  [[nodiscard]] std::string expand(const std::string& text, const Property& property, int& budget) const;

  std::vector<std::string>* notes_;
  std::map<std::string, Property> variables_;
  std::map<std::string, Property> properties_;
};

/// The part of the name that is safe to show: a typo such as `password:secret` makes the secret part of the name.
std::string shown_name(const Property& property);

/// The refusal of a key that could change the fate of a message, and that a run cannot follow.
InputError not_modelled(const Property& property, const std::string& why);

}  // namespace brokersim::spring
