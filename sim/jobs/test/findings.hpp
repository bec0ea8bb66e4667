#pragma once

#include <nlohmann/json.hpp>

#include "sim/jobs/explain/biographer.hpp"
#include "sim/jobs/test/subject.hpp"
#include "sim/results/objection.hpp"

/// What real programs add to a result and to its verdict.
namespace brokersim::test {

void add_programs(Json& result, const std::deque<Subject>& subjects, const Biographer& biographer);

/// `unmarked` has, for each program, what `Receipts::conclude` gave.
Objections objections_to(const std::deque<Subject>& subjects, const std::vector<std::uint64_t>& unmarked,
                         const Json& result);

}  // namespace brokersim::test
