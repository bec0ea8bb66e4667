#pragma once

#include "sim/scenario/presets/spring_loading.hpp"

/// Spring Boot 2.4 changed how profiles choose among documents. These are the two ways, and what they share.
namespace brokersim::spring {

struct Choice {
  /// A later document overrides an earlier one.
  std::vector<Document> documents;
  std::vector<std::string> profiles;
  /// The key for which Spring would refuse to start.
  std::optional<Property> misplaced;
};

Choice choose_documents(const Launch& launch, std::vector<std::string>& notes);
Choice choose_documents_before_2_4(const Launch& launch, std::vector<std::string>& notes);

const Property* find_in(const Document& document, std::string_view name);
/// The key that ties a document to profiles, in either spelling, or null.
const Property* profile_condition(const Document& document);
bool sets_client_keys(const Document& document);
/// Adds a profile unless it is there, and returns whether it did.
bool add_profile(std::vector<std::string>& profiles, const std::string& profile, const Launch& launch);

}  // namespace brokersim::spring
