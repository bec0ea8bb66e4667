#include "sim/formats/output/format_version.hpp"

#include <fmt/format.h>

#include "sim/formats/input/error.hpp"
#include "sim/formats/output/json_object.hpp"

namespace brokersim {

Json versioned(Json object) {
  Json document = object_of({{"format_version", format_version}});
  for (const auto& entry : object.items()) {
    append(document, entry.key(), std::move(entry.value()));
  }
  return document;
}

void refuse_newer_format(std::int64_t version, const std::string& what) {
  if (version > format_version) {
    throw InputError(fmt::format("{} has format {}, and this brokersim reads up to format {}; upgrade brokersim", what,
                                 version, format_version));
  }
}

}  // namespace brokersim
