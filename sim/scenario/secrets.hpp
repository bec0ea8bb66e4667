#pragma once

#include "sim/formats/input/document_node.hpp"

/// Secrets are removed as a file is read, so that nothing later can show, write or pickle them.
namespace brokersim {

/// Whether the value of such a key is a password or the like.
bool names_a_secret(std::string_view key);
/// Whether this key of a scenario may have secrets below it.
bool holds_connection_settings(std::string_view key);

/// Takes the credentials out of a scenario's URIs, and the passwords out of its parameters and Spring variables.
void remove_secrets_of_scenario(DocumentNode& document);

/// Keeps only the topology of a definitions file: no users, no permissions and no credentials.
DocumentNode without_secrets(DocumentNode definitions);

}  // namespace brokersim
