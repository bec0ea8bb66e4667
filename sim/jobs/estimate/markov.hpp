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

/// How often each state is visited from state 0 until the chain is absorbed, which it must be from every state.
/// What a state's transitions lack of 1 is its chance of absorption.
std::vector<double> expected_visits(std::size_t states, const std::vector<Transition>& transitions);

/// Of a chain in continuous time. `likely` is a state with a large share, so that no ratio to it overflows.
std::vector<double> stationary_distribution(std::size_t states, const std::vector<Transition>& transitions,
                                            std::size_t likely);

}  // namespace brokersim::theory
