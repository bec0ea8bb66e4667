#pragma once

#include "sim/jobs/sweep/study.hpp"

/// Which cells of a study may be chosen: the verdicts of their runs, and what only shows beside the other cells.
namespace brokersim {

/// From best to worst. A cell that is `behind` passed, but left work undone that another cell did.
enum class Status : std::uint8_t { pass, behind, unfinished, untested, undecided, fail, error };

const char* name_of(Status status);

/// One kind of thing that keeps a cell from passing.
struct Problem {
  /// The kind of an objection, or `untested`, `behind`, `unfinished` or `error`.
  std::string kind;
  /// The text from the first run that had the problem, without a full stop.
  std::string text;
  /// For lost or failed messages, what their commonest cause means, and the setting against it.
  std::string meaning;
  std::string prevented_by;
  std::uint64_t seed = 0;
  std::size_t runs = 0;
  Status status = Status::fail;
};

struct CellStanding {
  Status status = Status::pass;
  /// The worst problem comes first. A cell that passed has none.
  std::vector<Problem> problems;
  /// The status of the cell's run on each seed.
  std::vector<Status> runs;
  /// The runs that a fault did not test, whatever their verdict.
  std::size_t escaped = 0;
  /// The runs that were both tested and decided.
  std::size_t conclusive = 0;
};

/// Gives one standing for each cell.
std::vector<CellStanding> standings_of(const Study& study);

/// Names a strategy or a scenario by its label, and any other cell by its settings.
std::string name_of_cell(const Study& study, std::size_t cell);

}  // namespace brokersim
