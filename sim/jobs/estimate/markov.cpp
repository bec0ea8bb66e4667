#include "sim/jobs/estimate/markov.hpp"

#include <Eigen/SparseLU>
#include <numeric>

namespace brokersim::theory {
namespace {

using Cells = std::vector<Eigen::Triplet<double, std::size_t>>;

/// The x for which the matrix times x is 1 in row `unit` and 0 elsewhere.
std::vector<double> solve(std::size_t states, const Cells& cells, std::size_t unit) {
  const auto size = static_cast<Eigen::Index>(states);
  Eigen::SparseMatrix<double> matrix(size, size);
  matrix.setFromTriplets(cells.begin(), cells.end());
  const Eigen::SparseLU<Eigen::SparseMatrix<double>> factors(matrix);
  const Eigen::VectorXd right = Eigen::VectorXd::Unit(size, static_cast<Eigen::Index>(unit));
  const Eigen::VectorXd solution = factors.solve(right);
  return {solution.begin(), solution.end()};
}

}  // namespace

std::vector<double> expected_visits(std::size_t states, const std::vector<Transition>& transitions) {
  Cells cells;
  for (std::size_t state = 0; state < states; ++state) {
    cells.emplace_back(state, state, 1);
  }
  for (const auto& [from, to, chance] : transitions) {
    cells.emplace_back(to, from, -chance);
  }
  return solve(states, cells, 0);
}

// What flows into each state equals what flows out. One of these equations is redundant, and is replaced by one that
// fixes the scale.
std::vector<double> stationary_distribution(std::size_t states, const std::vector<Transition>& transitions,
                                            std::size_t likely) {
  Cells cells{{likely, likely, 1}};
  for (const auto& [from, to, rate] : transitions) {
    cells.emplace_back(to, from, to == likely ? 0 : rate);
    cells.emplace_back(from, from, from == likely ? 0 : -rate);
  }
  std::vector<double> shares = solve(states, cells, likely);
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (double& share : shares) {
    share /= sum;
  }
  return shares;
}

}  // namespace brokersim::theory
