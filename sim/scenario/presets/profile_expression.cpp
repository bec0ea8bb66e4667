#include "sim/scenario/presets/profile_expression.hpp"

#include <algorithm>

namespace brokersim::spring {
namespace {

class ProfileExpression {
 public:
  ProfileExpression(std::string text, const std::vector<std::string>& active, Location where)
      : text_(std::move(text)), active_(active), where_(std::move(where)) {
    std::erase(text_, ' ');
  }

  bool holds() {
    constexpr std::size_t longest = 1000;
    require(text_.size() <= longest);
    const bool value = chain();
    require(at_ == text_.size());
    return value;
  }

 private:
  void require(bool condition) const {
    if (!condition) {
      throw InputError(where_, "on-profile: expected profiles, joined by !, & and | with brackets");
    }
  }

  bool skip(char sign) {
    const bool is_next = at_ < text_.size() && text_[at_] == sign;
    at_ += is_next ? 1 : 0;
    return is_next;
  }

  bool chain() {
    bool value = operand();
    const char sign = text_[at_] == '&' ? '&' : '|';
    while (skip(sign)) {
      const bool next = operand();
      value = sign == '&' ? value && next : value || next;
    }
    return value;
  }

  bool operand() {
    if (skip('!')) {
      return !operand();
    }
    if (skip('(')) {
      const bool value = chain();
      require(skip(')'));
      return value;
    }
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of("!&|()", at_), text_.size());
    require(at_ > start);
    return std::find(active_.begin(), active_.end(), text_.substr(start, at_ - start)) != active_.end();
  }

  std::string text_;
  const std::vector<std::string>& active_;
  Location where_;
  std::size_t at_ = 0;
};

}  // namespace

bool profiles_match(const Property& condition, const std::vector<std::string>& active) {
  const std::vector<std::string> expressions = split_list(condition.value);
  return expressions.empty() || std::any_of(expressions.begin(), expressions.end(), [&](const std::string& each) {
           return ProfileExpression(each, active, condition.where).holds();
         });
}

}  // namespace brokersim::spring
