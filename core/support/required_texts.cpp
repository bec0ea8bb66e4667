#include "core/support/required_texts.hpp"

#include <utility>

#include "core/support/pattern.hpp"

namespace brokersim {
namespace {

using Texts = std::set<std::string>;

class RequiredTexts {
 public:
  RequiredTexts(std::string_view pattern, const std::function<std::size_t(const std::string&)>& sharers)
      : rest_(pattern), sharers_(sharers) {}

  Texts of_alternatives() {
    Texts texts = of_sequence();
    while (take("|")) {
      texts.merge(of_sequence());
    }
    return texts;
  }

 private:
  bool take(std::string_view text) {
    const bool is_next = rest_.starts_with(text);
    rest_.remove_prefix(is_next ? text.size() : 0);
    return is_next;
  }

  void skip_to(char end) {
    while (!rest_.empty() && !take({&end, 1})) {
      take("\\");
      rest_.remove_prefix(1);
    }
  }

  bool take_repeats() {
    const std::size_t length = rest_.size();
    while (rest_.find_first_of("?*+{") == 0) {
      take("{") ? skip_to('}') : rest_.remove_prefix(1);
    }
    return rest_.size() < length;
  }

  /// Lower is better.
  [[nodiscard]] std::pair<std::size_t, std::ptrdiff_t> rank_of(const Texts& texts) const {
    std::size_t sharers = 0;
    std::size_t shortest = std::string::npos;
    for (const std::string& text : texts) {
      sharers += sharers_(text);
      shortest = std::min(shortest, text.size());
    }
    return {shortest == 0 ? std::string::npos : sharers, -static_cast<std::ptrdiff_t>(shortest)};
  }

  Texts of_sequence() {
    Texts best{""};
    const auto offer = [&](const Texts& texts) { best = rank_of(texts) < rank_of(best) ? texts : best; };
    std::string run;
    while (!rest_.empty() && rest_.find_first_of("|)") != 0) {
      Texts group{""};
      std::string_view letter;
      if (take("(?:") || take("(")) {
        group = of_alternatives();
        take(")");
      } else if (take("[")) {
        skip_to(']');
      } else {
        const std::string_view special = take("\\") ? "dDwWsSbBAzZ" : ".^$";
        letter = rest_.substr(0, rest_.find_first_of(special) == 0 ? 0 : 1);
        rest_.remove_prefix(1);
      }
      const bool is_repeated = take_repeats();
      if (is_repeated || letter.empty()) {
        offer({std::exchange(run, {})});
        offer(is_repeated ? Texts{""} : group);
      } else {
        run += letter;
      }
    }
    offer({run});
    return best;
  }

  std::string_view rest_;
  const std::function<std::size_t(const std::string&)>& sharers_;
};

}  // namespace

std::set<std::string> required_texts(std::string_view pattern,
                                     const std::function<std::size_t(const std::string&)>& sharers) {
  // Options, assertions, verbs, rare escapes, named classes, a bracket as a member, and a brace that is no repeat.
  static const Pattern unusual(R"(\(\?[^:]|\(\*|\\(?![dDwWsSbBAzZ])[[:alnum:]]|\[:|\[\^?\]|\{(?!\d+,?\d*\}))");
  return unusual.found_in(pattern) ? Texts{""} : RequiredTexts(pattern, sharers).of_alternatives();
}

}  // namespace brokersim
