#pragma once

#include <cstdint>
#include <string>

#include "core/amqp/value.hpp"
#include "core/support/time.hpp"
#include "sim/formats/input/document_node.hpp"

/// Reads values as people write them. Each function throws an InputError that names the key and what it expected.
namespace brokersim {

InputError expected(const DocumentNode& node, const std::string& what);

std::string read_text(const DocumentNode& node);
bool read_flag(const DocumentNode& node);
/// Whether it is `none`, or any spelling of false.
bool says_none(const DocumentNode& node);
double read_number(const DocumentNode& node, double min, double max);
std::int64_t read_integer(const DocumentNode& node, std::int64_t min, std::int64_t max);
/// `250ms`, `1.5 s`, `2h`. Only 0 needs no unit.
Time read_duration(const DocumentNode& node);
/// Bytes: `100`, `1KiB`, `2 MB`.
std::int64_t read_size(const DocumentNode& node);
/// Per second: `2000/s`, `30/min`.
double read_rate(const DocumentNode& node);
/// Bytes per second: `100MB/s`, `1Gbit/s`.
double read_bandwidth(const DocumentNode& node);
/// `0.01` or `1%`.
double read_fraction(const DocumentNode& node);

/// The document decides the types.
core::Value read_value(const DocumentNode& node);
core::Table read_table(const DocumentNode& node);

}  // namespace brokersim
