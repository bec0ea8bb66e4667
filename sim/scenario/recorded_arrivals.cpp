#include "sim/scenario/recorded_arrivals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/formats/input/time_column.hpp"

namespace brokersim {
namespace {

constexpr double most_arrivals = 50e6;

/// Matches a heading that is one of these words, perhaps with a unit of time.
Pattern heading_of(const std::string& words) {
  return Pattern("^(#[ _]?)?(" + words + R"()(ms|([ _]| ?[(\[])(in[ _])?)" +
                 R"(([nmu]?s|µs|sec|(milli|micro|nano)?seconds|millis|min|minutes|h|hours|utc)[)\]]?)?$)");
}

const Pattern& gap_heading() {
  static const Pattern heading =
      heading_of("(gaps?|inter[ _-]?arrivals?|iat|intervals?|deltas?|delays?|waits?|sleep)([ _]times?)?");
  return heading;
}

const Pattern& count_heading() {
  static const Pattern heading(
      "^(n|(num(ber)?|no)[ _](of[ _])?(messages|msgs)|(counts?|messages|msgs|arrivals|requests|events|published)"
      "([ _]count)?|(message|msg|request|event)[ _]count)$");
  return heading;
}

std::optional<std::size_t> column_called(const Sheet& sheet, const Pattern& heading) {
  const std::vector<std::string>& names = sheet.columns();
  const auto is_wanted = [&](const std::string& name) { return heading.found_in(name); };
  const auto found = std::find_if(names.begin(), names.end(), is_wanted);
  if (found == names.end()) {
    return std::nullopt;
  }
  if (const auto rival = std::find_if(found + 1, names.end(), is_wanted); rival != names.end()) {
    throw sheet.error(fmt::format("'{}' or '{}' could be meant; rename one", *found, *rival));
  }
  return found - names.begin();
}

/// The gaps between the different moments, shortest first.
std::vector<Time> sorted_gaps(std::vector<Time> moments) {
  std::sort(moments.begin(), moments.end());
  moments.erase(std::unique(moments.begin(), moments.end()), moments.end());
  std::adjacent_difference(moments.begin(), moments.end(), moments.begin());
  moments.erase(moments.begin());
  std::sort(moments.begin(), moments.end());
  return moments;
}

Time usual_gap(const std::vector<Time>& gaps) { return gaps[(gaps.size() - 1) / 2]; }

/// Whether most rows are one step apart, as the samples of a monitoring system are.
bool are_samples(const std::vector<Time>& moments) {
  const std::vector<Time> gaps = sorted_gaps(moments);
  const auto is_usual = [&](Time gap) { return std::abs(gap - usual_gap(gaps)) <= usual_gap(gaps) / 10; };
  return 2 * static_cast<std::size_t>(std::count_if(gaps.begin(), gaps.end(), is_usual)) > gaps.size();
}

/// Beside evenly spaced times, an unknown column of numbers may well be the load itself.
void refuse_unnamed_load(const Sheet& sheet, std::size_t time_column, const std::vector<Time>& moments) {
  static const Pattern describes_a_message(
      "^$|(^|_)(id|index|seq|sequence|offset|partition|size|length|bytes|priority|status|code|latency|duration|user)$");
  static const Pattern starts_as_a_number(R"(^\d[\d.,' ]*(e[-+]?\d+)?( ?[a-z/]+)?$)");
  static const Pattern is_an_address(R"(^\d+\.\d+\.\d+\.\d+$)");
  static const Pattern is_one(R"(^1([.,]0+)?(e[-+]?0+)?$|^$)");
  for (std::size_t index = 0; index < sheet.columns().size(); ++index) {
    const std::string& name = sheet.columns()[index];
    if (index == time_column || describes_a_message.found_in(name) || gap_heading().found_in(name)) {
      continue;
    }
    for (std::size_t row = 0; row < sheet.size(); ++row) {
      const std::string cell = sheet.text(row, name);
      if (is_one.found_in(cell)) {
        continue;
      }
      if (starts_as_a_number.found_in(cell) && !is_an_address.found_in(cell) && are_samples(moments)) {
        throw sheet.error(
            fmt::format("the column '{}' could be a count of messages, a rate or neither. Call it count if it has the "
                        "messages of each interval, or remove it if each row is one message",
                        name));
      }
      break;
    }
  }
}

/// Each count is spread evenly over the interval that starts at its time. Rows that are missing have no messages.
std::vector<Time> spread(const Sheet& counts, const std::vector<Time>& moments) {
  std::vector<int> numbers;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const std::optional<int> number = counts.whole_number(row, counts.columns().front(), 0, 1'000'000'000);
    if (!number) {
      throw InputError(counts.where(row), counts.columns().front() + ": the count is missing; write 0 for none");
    }
    numbers.push_back(*number);
  }
  if (std::accumulate(numbers.begin(), numbers.end(), 0.0) > most_arrivals) {
    throw counts.error("the counts add up to more than the limit of 50,000,000 messages; scale them down");
  }
  const std::vector<Time> gaps = sorted_gaps(moments);
  if (gaps.empty() && *std::max_element(numbers.begin(), numbers.end()) > 1) {
    throw counts.error("one time does not say how long its interval is; add a row for its end, with a count of 0");
  }
  std::vector<Time> starts = moments;
  std::sort(starts.begin(), starts.end());
  std::vector<Time> times;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const auto next = std::upper_bound(starts.begin(), starts.end(), moments[row]);
    const Time length =
        std::min(gaps.empty() ? 0 : usual_gap(gaps), next != starts.end() ? *next - moments[row] : never);
    for (int index = 0; index < numbers[row]; ++index) {
      times.push_back(moments[row] + std::llrint(static_cast<double>(length) * index / numbers[row]));
    }
  }
  return times;
}

std::vector<Time> summed(const Sheet& column) {
  std::vector<Time> times = read_spans(column);
  for (std::size_t row = 1; row < times.size(); ++row) {
    times[row] += times[row - 1];
    if (times[row] > longest_span) {
      throw InputError(column.where(row), "the gaps up to here add up to more than 3650 days");
    }
  }
  return times;
}

void require_rows(const Sheet& sheet, const std::string& file) {
  if (sheet.size() == 0) {
    throw InputError(file + " has no arrivals; it should have one time on each line, or a column called time");
  }
}

std::vector<Time> from_table(const Sheet& sheet, std::size_t column, bool has_gaps) {
  std::vector<Time> moments = has_gaps ? summed(sheet.column(column)) : read_moments(sheet.column(column));
  const std::optional<std::size_t> counts = column_called(sheet, count_heading());
  if (!counts) {
    refuse_unnamed_load(sheet, column, moments);
    return moments;
  }
  if (has_gaps) {
    throw sheet.error("counts need a column of times beside them, and not one of gaps");
  }
  return spread(sheet.column(*counts), moments);
}

/// Without a known heading, only rising order shows that the numbers are times.
std::vector<Time> from_list(const Sheet& list) {
  const std::string& title = list.columns().front();
  if (count_heading().found_in(title) && title != "arrivals") {
    throw list.error(fmt::format("'{}' has counts, which need a column called time beside them", title));
  }
  std::vector<Time> moments = read_moments(list);
  const auto [first, last] = std::minmax_element(moments.begin(), moments.end());
  // Unix times and dates count from the first, and so include 0. Gaps in a column of their own hardly ever do.
  if (*first > 0 && moments.size() > 1 && (*first == *last || !std::is_sorted(moments.begin(), moments.end()))) {
    throw InputError(list.where(0),
                     "these numbers do not rise, so they could be times, gaps or counts. Put the heading time or gap "
                     "above them");
  }
  return moments;
}

std::vector<Time> unsorted_arrivals(const std::string& text, const std::string& file) {
  static const Pattern times = heading_of("times?|[@_]?time[ _]?stamps?|arrival|arrival[ _]time|seconds");
  // A title above the table may have one of these words too, so these headings are tried second.
  static const Pattern dates = heading_of(
      "date|date[ _/]?time|_time|ts|t|epoch|unix([ _]?time)?|second|minute|hour|(created|published|sent)[ _]at");
  for (const Pattern* heading : {&times, &dates, &gap_heading()}) {
    const std::optional<Sheet> sheet = Sheet::find_table(text, file, *heading);
    if (sheet) {
      require_rows(*sheet, file);
      return from_table(*sheet, sheet->landmark_column(), heading == &gap_heading());
    }
  }
  const Sheet list = Sheet::of_list(text, file, "time");
  require_rows(list, file);
  return from_list(list);
}

}  // namespace

std::vector<Time> read_recorded_arrivals(const std::string& text, const std::string& file) {
  std::vector<Time> times = unsorted_arrivals(text, file);
  std::sort(times.begin(), times.end());
  return times;
}

}  // namespace brokersim
