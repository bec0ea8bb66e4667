#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "sim/results/run.hpp"

namespace brokersim::test {

using Changes = std::vector<std::string>;

/// A result or a comparison, read by path. A bare name means `messages.NAME`; an absent cause counts as 0.
class Report {
 public:
  explicit Report(const Json& json);

  [[nodiscard]] double operator[](const std::string& path) const;
  /// A string as it is, and anything else as JSON.
  [[nodiscard]] std::string text(const std::string& path) const;
  [[nodiscard]] std::string json() const;
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] bool passed() const { return text("expect.passed") == "true"; }

 private:
  std::shared_ptr<const Json> json_;
};

/// `changes` are what --set takes.
Source source_of(const std::string& yaml, const Changes& changes = {});
Report simulate(const std::string& yaml, const Changes& changes = {}, TraceSink* trace = nullptr);
/// A result without the verdict, which may play an endless loop out for millions of events.
Json unjudged(const Source& source, TraceSink* trace = nullptr);
Report simulate_file(const std::filesystem::path& path, const Changes& changes = {});
Report compare(const std::string& yaml, const std::vector<std::string>& strategies, const Changes& changes = {});
/// The message of the InputError; empty if there is none.
std::string mistake_in(const std::string& yaml, const Changes& changes = {});

std::filesystem::path project_path(const std::string& relative);
bool contains(const std::string& text, const std::string& part);

}  // namespace brokersim::test
