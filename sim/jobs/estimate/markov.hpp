#pragma once

#include <cstddef>
#include <vector>

/// Markov chains, solved exactly. States count from 0.
namespace brokersim::theory {

struct Transition {
  std::size_t from;
  std::size_t to;
  /// A probability, or in continuous time a rate.
  double weight;
};

/// The expected visits to each state, from state 0 until the chain is absorbed, which must happen from every state. A
/// state's chance of absorption is 1 minus the sum of its transitions.
std::vector<double> expected_visits(std::size_t states, const std::vector<Transition>& transitions);

/// Solves a chain in continuous time. `likely` is a state with a large share, so that no ratio to it overflows.
std::vector<double> stationary_distribution(std::size_t states, const std::vector<Transition>& transitions,
                                            std::size_t likely);

}  // namespace brokersim::theory
