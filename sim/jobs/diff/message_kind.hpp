#pragma once

#include <string>
#include <vector>

#include "sim/scenario/route_probe.hpp"

namespace brokersim::diff {

/// All messages that have these headers and whose routing key fits a pattern.
class MessageKind {
 public:
  /// Any message.
  MessageKind();

  [[nodiscard]] const core::Table& headers() const { return headers_; }
  [[nodiscard]] MessageKind with_key(const std::string& key) const;
  [[nodiscard]] MessageKind with_headers_of(const MessageKind& other) const;

  /// Leaves out most of the exchange's bindings that cannot match.
  [[nodiscard]] std::vector<const core::Binding*> candidates_in(const core::Exchange& exchange) const;
  /// Those of the messages that the binding matches.
  [[nodiscard]] std::vector<MessageKind> narrowed_by(const core::Exchange& exchange,
                                                     const core::Binding& binding) const;

  /// Messages with `word` for each `*`, and with up to `longest` of it for each `#`. If no binding names that word, and
  /// none has more words, then bindings that match all of these match the whole kind.
  [[nodiscard]] std::vector<probing::Probe> examples(const std::string& exchange, const std::string& word,
                                                     std::size_t longest) const;

  friend bool operator<(const MessageKind& left, const MessageKind& right) {
    return std::tie(left.words_, left.headers_) < std::tie(right.words_, right.headers_);
  }

 private:
  std::vector<std::string> words_;
  core::Table headers_;
};

}  // namespace brokersim::diff
