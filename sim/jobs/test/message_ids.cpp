#include "sim/jobs/test/message_ids.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace brokersim::test {
namespace {

// Index -1 wraps round, and so is beyond the text too.
bool is_in_word(std::string_view text, std::size_t index) {
  return index < text.size() &&
         (std::isalnum(static_cast<unsigned char>(text[index])) != 0 || text[index] == '-' || text[index] == '_');
}

std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0, bool may_go_on = false) {
  std::size_t at = text.find(word, from);
  while (at != std::string_view::npos &&
         (is_in_word(text, at - 1) || (!may_go_on && is_in_word(text, at + word.size())))) {
    at = text.find(word, at + 1);
  }
  return at;
}

bool has_word(std::string_view text, std::string_view word) { return find_word(text, word) != std::string_view::npos; }

}  // namespace

std::vector<std::string> ids_of(const core::Content& content) {
  std::vector<std::string> ids;
  for (const char* name : {"message_id", "correlation_id"}) {
    const core::Value* value = content.property(name);
    if (const std::string* id = value != nullptr ? value->as<std::string>() : nullptr; id != nullptr && !id->empty()) {
      ids.push_back(*id);
    }
  }
  return ids;
}

void Identities::learn_key(const core::Content& content, const std::string& id, bool is_the_only_fit) {
  const std::string& body = content.body();
  const std::size_t at = find_word(body, id);
  if (knows_key() || at == std::string::npos || find_word(body, id, at + 1) != std::string::npos) {
    return;
  }
  std::size_t start = at;
  while (start > 0 && !is_in_word(body, start - 1)) {
    --start;
  }
  const std::size_t end_of_word = start;
  while (is_in_word(body, start - 1)) {
    --start;
  }
  const std::string key = start < end_of_word ? body.substr(start, at - start) : "";
  key_ = is_the_only_fit || std::exchange(guessed_key_, key) == key ? key : "";
}

bool Identities::mentions(const core::Content& content, const std::string& id) const {
  if (const std::string own = identify ? identify(content.body()) : ""; !own.empty()) {
    return own == id;
  }
  const std::vector<std::string> ids = ids_of(content);
  if (std::find(ids.begin(), ids.end(), id) != ids.end()) {
    return true;
  }
  if (knows_key() && find_word(content.body(), key_, 0, true) != std::string::npos) {
    return has_word(content.body(), key_ + id);
  }
  if (has_word(content.body(), id)) {
    return true;
  }
  const core::Table properties = content.delivered_properties(0);
  const core::Value* headers = core::find(properties, "headers");
  return headers != nullptr && has_word(core::to_string(*headers), id);
}

bool is_distinctive(std::string_view id) {
  return id.size() >= 6 || id.find_first_not_of("0123456789") != std::string_view::npos;
}

}  // namespace brokersim::test
