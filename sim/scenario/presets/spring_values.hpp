#pragma once

#include "core/support/time.hpp"
#include "sim/scenario/presets/spring_syntax.hpp"

/// Reads values as Spring binds them. Each function throws an InputError that names the line, and never the value.
namespace brokersim::spring {

bool flag_of(const Property& property);
std::int64_t integer_of(const Property& property, std::int64_t min, std::int64_t max);
double number_of(const Property& property);
/// Reads `5s`, `PT5S`, or a bare number such as `5000` in `bare_unit`.
Time duration_of(const Property& property, Time bare_unit = millisecond);
/// Reads `64MB` or a number of bytes.
std::int64_t size_of(const Property& property);
/// Returns the one of `names` that the value spells.
std::string word_of(const Property& property, const std::vector<std::string>& names);

}  // namespace brokersim::spring
