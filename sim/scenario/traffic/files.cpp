#include "sim/scenario/traffic/files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/input/packing.hpp"
#include "sim/formats/input/plain_text.hpp"
#include "sim/scenario/traffic/management.hpp"
#include "sim/scenario/traffic/scrape_rates.hpp"

namespace brokersim::traffic {

std::string attachment_of(const std::filesystem::path& path) {
  const std::string name = path.string();
  std::string text = plain_text(read_file(path), name);
  const std::size_t start = with_plain_spaces(text.substr(0, 4096)).find_first_not_of(" \t\n");
  if (start == std::string::npos) {
    throw InputError(name + " is empty");
  }
  if (is_a_scrape(text)) {
    return packed({.kind = DocumentNode::Kind::scalar, .text = with_plain_layout(std::move(text))});
  }
  if (text.find_first_of("[{") == std::string::npos || text.starts_with('<') || text.starts_with("HTTP/")) {
    throw InputError(name + " is neither the JSON of a management API reply nor a Prometheus scrape of RabbitMQ");
  }
  return packed(figures_of_reply(parse_json(std::move(text), name)));
}

Readings read_files(const std::vector<std::pair<std::string, std::string_view>>& files,
                    std::optional<double> interval) {
  std::vector<DocumentNode> replies;
  std::vector<Scrape> scrapes;
  FileNames names;
  for (const auto& [name, attachment] : files) {
    DocumentNode content = unpacked(attachment, names);
    content.key = std::filesystem::path(name).filename();
    if (content.kind == DocumentNode::Kind::scalar) {
      scrapes.push_back(parse_scrape(content.text, content.key));
    } else {
      replies.push_back(std::move(content));
    }
  }
  Readings readings;
  read_replies(replies, readings);
  read_scrapes(scrapes, interval, readings);
  const auto has_rates = [](const auto& queue) {
    return std::ranges::any_of(queue.second, [](const Reading& reading) { return reading.flow.has_value(); });
  };
  if (std::ranges::none_of(readings.queues, has_rates)) {
    throw InputError(readings.obstacles.empty()
                         ? "none of the files has the rates of queues. Add the reply of /api/queues, or two scrapes of "
                           "/metrics/per-object"
                         : fmt::format("the files give no rates: {}", fmt::join(readings.obstacles, "; ")));
  }
  for (const std::string& obstacle : readings.obstacles) {
    readings.notes.push_back("Some files give no rates: " + obstacle + ".");
  }
  return readings;
}

}  // namespace brokersim::traffic
