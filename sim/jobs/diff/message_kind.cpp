#include "sim/jobs/diff/message_kind.hpp"

#include <boost/algorithm/string/join.hpp>
#include <set>
#include <span>

namespace brokersim::diff {
namespace {

using Words = std::vector<std::string>;

// No word has a dot, so these differ from the `*` and `#` that a routing key may contain.
constexpr const char* one_word = ".*";
constexpr const char* any_words = ".#";

bool is_wildcard(const std::string& word) { return word.starts_with('.'); }

Words words_of(const std::string& key, bool is_pattern) {
  Words words;
  for (const std::string_view word : core::topic_words(key)) {
    words.push_back((is_pattern && (word == "*" || word == "#") ? "." : "") + std::string(word));
  }
  return words;
}

/// The patterns that between them match the keys that two patterns have in common.
class Intersection {
 public:
  std::set<Words> of(const Words& left, const Words& right) {
    if (left == Words{any_words} || right == Words{any_words}) {
      return {left == Words{any_words} ? right : left};
    }
    extend(left, right);
    return std::move(found_);
  }

 private:
  using Rest = std::span<const std::string>;

  void extend(Rest left, Rest right) {
    if (steps_left_ == 0) {
      return;
    }
    --steps_left_;
    const bool left_is_open = !left.empty() && left.front() == any_words;
    const bool right_is_open = !right.empty() && right.front() == any_words;
    if (left_is_open && right_is_open) {
      take(any_words, left.subspan(1), right);
      take(any_words, left, right.subspan(1));
    } else if (left_is_open || right_is_open) {
      const auto [open, other] = left_is_open ? std::pair(left, right) : std::pair(right, left);
      extend(open.subspan(1), other);
      if (!other.empty()) {
        take(other.front(), open, other.subspan(1));
      }
    } else if (left.empty() && right.empty()) {
      found_.insert(start_);
    } else if (!left.empty() && !right.empty() &&
               (left.front() == right.front() || left.front() == one_word || right.front() == one_word)) {
      take(left.front() == one_word ? right.front() : left.front(), left.subspan(1), right.subspan(1));
    }
  }

  void take(const std::string& word, Rest left, Rest right) {
    start_.push_back(word);
    extend(left, right);
    start_.pop_back();
  }

  Words start_;
  std::set<Words> found_;
  /// Patterns with many `#` can be laid over each other in very many ways.
  std::size_t steps_left_ = 2000;
};

}  // namespace

MessageKind::MessageKind() : words_{any_words} {}

MessageKind MessageKind::with_key(const std::string& key) const {
  MessageKind kind = *this;
  kind.words_ = words_of(key, false);
  return kind;
}

MessageKind MessageKind::with_headers_of(const MessageKind& other) const {
  MessageKind kind = *this;
  kind.headers_ = other.headers_;
  return kind;
}

std::vector<const core::Binding*> MessageKind::candidates_in(const core::Exchange& exchange) const {
  const bool is_topic = exchange.matching() == core::Matching::topic;
  std::set<std::string> prefixes{""};
  if (is_topic || exchange.matching() == core::Matching::direct) {
    const Words start(words_.begin(), std::ranges::find_if(words_, is_wildcard));
    if (start == words_) {
      return exchange.match(core::Content(exchange.name(), boost::join(start, "."), {}));
    }
    prefixes = {boost::join(start, ".")};
    std::string certain;
    for (std::size_t index = 0; is_topic && index < start.size(); certain += start[index++] + ".") {
      prefixes.insert({certain + "*", certain + "#"});
    }
  }
  std::vector<const core::Binding*> found;
  const std::set<core::Binding>& bindings = exchange.bindings();
  for (const std::string& prefix : prefixes) {
    for (auto at = bindings.lower_bound({prefix, {}, false, {}}); at != bindings.end() && at->key.starts_with(prefix);
         ++at) {
      found.push_back(&*at);
    }
  }
  return found;
}

std::vector<MessageKind> MessageKind::narrowed_by(const core::Exchange& exchange, const core::Binding& binding) const {
  std::vector<MessageKind> kinds;
  const core::Matching matching = exchange.matching();
  if (matching == core::Matching::direct || matching == core::Matching::topic) {
    for (const Words& words : Intersection().of(words_, words_of(binding.key, matching == core::Matching::topic))) {
      kinds.emplace_back(*this).words_ = words;
    }
  } else if (matching != core::Matching::headers) {
    kinds.push_back(*this);
  } else if (core::Table wanted = probing::probe_for(exchange, binding).headers;
             core::find_as<std::string>(binding.arguments, "x-match").value_or("").starts_with("any")) {
    for (const auto& header : wanted) {
      kinds.emplace_back(*this).headers_.insert(header);
    }
  } else {
    kinds.emplace_back(*this).headers_.merge(wanted);
  }
  return kinds;
}

std::vector<probing::Probe> MessageKind::examples(const std::string& exchange, const std::string& word,
                                                  std::size_t longest) const {
  constexpr std::size_t most = 200;
  std::vector<Words> keys{{}};
  for (const std::string& each : words_) {
    for (Words& key : keys) {
      key.push_back(is_wildcard(each) ? word : each);
    }
    const std::size_t with_one_word = each == any_words ? keys.size() : 0;
    for (std::size_t count = 0; count <= longest; count += count == 0 ? 2 : 1) {
      for (std::size_t index = 0; index < with_one_word && keys.size() < most; ++index) {
        Words key = keys[index];
        key.resize(key.size() - 1 + count, word);
        keys.push_back(std::move(key));
      }
    }
  }
  std::vector<probing::Probe> probes;
  probes.reserve(keys.size());
  for (const Words& key : keys) {
    probes.push_back({exchange, boost::join(key, "."), headers_});
  }
  return probes;
}

}  // namespace brokersim::diff
