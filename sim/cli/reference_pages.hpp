#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "sim/formats/output/json.hpp"

/// The pages of docs/reference that `brokersim keys` prints from the data that the simulator itself uses.
namespace brokersim::cli {

struct ReferencePage {
  std::string markdown;
  /// The same as a list, for `--json`.
  Json rows = Json::array();
};

ReferencePage causes_page();
ReferencePage audit_rules_page();
ReferencePage presets_page();

}  // namespace brokersim::cli
