#pragma once

#include <nlohmann/json.hpp>

#include "sim/jobs/sweep/standing.hpp"

/// What the summaries of a sweep and of a comparison have in common.
namespace brokersim {

inline constexpr const char* recommendation_title = "\nRecommendation\n";

/// A cell of a described sweep, or a run of a comparison.
struct Contender {
  std::string label;
  /// The messages lost in the contender's worst run.
  double lost = 0;
  /// A higher score is better.
  double score = 0;
  Status status = Status::pass;
  Json problems = Json::array();

  /// Reads the `status` and `problems` of a cell or a run.
  void take_standing(const Json& described);
  /// Adds a problem for a stored result that has no `status` and `problems`.
  void add_stored(Status worst, const std::string& text);
};

/// The pieces of a summary, which the report lays out in its own way.
struct Findings {
  std::string name;
  /// The worst news, as a sentence.
  std::string news;
  bool is_sound = false;
  /// The table's rows, with the header first.
  std::vector<std::vector<std::string>> rows;
  std::size_t label_columns = 1;
  /// A word or two for each contender.
  std::vector<std::string> verdicts;
  /// The contenders that a short table has room for, in their order.
  std::vector<std::size_t> shown;
  std::string legend;
  /// What went wrong, worst first. Contenders that went wrong in the same way share an entry of one or more lines.
  std::vector<std::vector<std::string>> troubles;
  std::vector<std::string> assumed;
  std::vector<std::string> notes;
  /// The recommendation's text, and then its caveats.
  std::vector<std::string> recommendation;
  bool has_choice = false;
};

/// Fills in all but the rows, the legend and the notes. `noun` is what the contenders are, in the plural.
Findings findings_of(const Json& document, const std::vector<Contender>& contenders, std::optional<std::size_t> best,
                     const std::string& noun, std::uint64_t seeds);

/// One note on what a result lists as `not_modelled`, or none.
std::vector<std::string> unmodelled_note(const Json& items);

/// The text takes about one screen, however many contenders, clients and notes there are.
std::string text_of(const Findings& findings);

}  // namespace brokersim
