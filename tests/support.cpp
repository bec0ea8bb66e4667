#include "tests/support.hpp"

#include <nlohmann/json.hpp>

#include "sim/jobs/sweep/compare.hpp"
#include "sim/jobs/sweep/comparison_text.hpp"
#include "sim/results/result.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::test {
namespace {

Json value_at(const Json& root, const std::string& text) {
  const Path path = parse_path(text, {});
  const Json* value = root.contains(path.front()) ? &root : &root.at("messages");
  for (const std::string& part : path) {
    if (path.front().ends_with("_by_cause") && !value->contains(part)) {
      return 0;
    }
    value = value->is_array() ? &value->at(std::stoul(part)) : &value->at(part);
  }
  return *value;
}

Source changed(Source source, const Changes& changes) {
  for (const std::string& change : changes) {
    source.assign(change, "--set");
  }
  return source;
}

}  // namespace

Report::Report(const Json& json) : json_(std::make_shared<const Json>(json)) {}

double Report::operator[](const std::string& path) const { return value_at(*json_, path).get<double>(); }

std::string Report::text(const std::string& path) const {
  const Json value = value_at(*json_, path);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string Report::json() const { return to_text(*json_); }
std::string Report::summary() const {
  return json_->contains("runs") ? summarize_comparison(*json_) : summarize(*json_);
}

Source source_of(const std::string& yaml, const Changes& changes) {
  return changed({parse_yaml(yaml, "test.yaml"), project_path("tests/sim"), "test"}, changes);
}

Report simulate(const std::string& yaml, const Changes& changes, TraceSink* trace) {
  return Report(run(source_of(yaml, changes), {trace, {}}));
}

Json unjudged(const Source& source, TraceSink* trace) {
  const Scenario scenario = read_scenario(source);
  World world(scenario, trace);
  world.run();
  return describe_world(world);
}

Report simulate_file(const std::filesystem::path& path, const Changes& changes) {
  return Report(run(changed(Source::from_file(path), changes)));
}

Report compare(const std::string& yaml, const std::vector<std::string>& strategies, const Changes& changes) {
  return Report(compare_strategies(source_of(yaml, changes), strategies));
}

std::string mistake_in(const std::string& yaml, const Changes& changes) {
  try {
    validate(source_of(yaml, changes));
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::filesystem::path project_path(const std::string& relative) {
  return std::filesystem::path(BROKERSIM_ROOT) / relative;
}

bool contains(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace brokersim::test
