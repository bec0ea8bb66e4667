#include "sim/jobs/test/message_ids.hpp"

#include <algorithm>
#include <cctype>

namespace brokersim::test {
namespace {

bool has_word(std::string_view text, std::string_view word) {
  // Index -1 wraps round, and so is beyond the text too.
  const auto continues_at = [&](std::size_t index) {
    return index < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[index])) != 0 || text[index] == '-' || text[index] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if (!continues_at(at - 1) && !continues_at(at + word.size())) {
      return true;
    }
  }
  return false;
}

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

bool mentions(const core::Content& content, const std::string& id) {
  const std::vector<std::string> ids = ids_of(content);
  if (std::find(ids.begin(), ids.end(), id) != ids.end() || has_word(content.body(), id)) {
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
