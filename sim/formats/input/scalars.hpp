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
/// Whether the value is `none`, or any spelling of false.
bool says_none(const DocumentNode& node);
double read_number(const DocumentNode& node, double min, double max);
std::int64_t read_integer(const DocumentNode& node, std::int64_t min, std::int64_t max);
/// Reads a time such as `250ms`, `1.5 s` or `2h`. Only 0 needs no unit.
Time read_duration(const DocumentNode& node);
/// Reads `100`, `1KiB` or `2 MB` as bytes.
std::int64_t read_size(const DocumentNode& node);
/// Reads `2000/s` or `30/min` as a rate per second.
double read_rate(const DocumentNode& node);
/// Reads `100MB/s` or `1Gbit/s` as bytes per second.
double read_bandwidth(const DocumentNode& node);
/// Reads `0.01` or `1%`.
double read_fraction(const DocumentNode& node);

/// The way that a value is written decides its AMQP type.
core::Value read_value(const DocumentNode& node);
core::Table read_table(const DocumentNode& node);

}  // namespace brokersim
