#include "sim/jobs/audit/proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <mutex>
#include <nlohmann/json.hpp>

#include "core/support/hash.hpp"
#include "sim/formats/input/yaml_text.hpp"
#include "sim/jobs/audit/excerpt.hpp"
#include "sim/jobs/parallel/parallel.hpp"
#include "sim/results/run.hpp"

namespace brokersim::audit {
namespace {

std::string lines(const std::string& key, const std::string& prefix, const std::vector<std::string>& items) {
  std::string text = items.empty() ? "" : key + ":\n";
  for (const std::string& item : items) {
    text += prefix + item + "\n";
  }
  return text;
}

std::string broker_for(const BrokerSpec& broker, const Experiment& plan) {
  std::string text = std::string("broker: {version: \"") + name_of(broker.release.version()) + "\"";
  if (const bool has_khepri = broker.limits().has_khepri;
      has_khepri != core::limits_of(broker.release.version()).has_khepri) {
    text += has_khepri ? ", metadata_store: khepri" : ", metadata_store: mnesia";
  }
  if (broker.default_delivery_limit) {
    text += ", default_delivery_limit: " + std::to_string(*broker.default_delivery_limit);
  }
  return text + (plan.fsync > 0 ? ", fsync: " + yaml::span(plan.fsync) : "") + plan.broker + "}";
}

std::string scenario_for(const Finding& finding, const Experiment& plan) {
  return "# Written by `brokersim audit --prove`. `expect` states the symptom, so the run passes while it shows.\n" +
         scenario_for(finding.id(), finding.object + ": " + finding.message, *finding.survey, plan);
}

/// Runs the scenario, and gives its text if the run shows the symptom, or else an empty string.
std::string tried_scenario(std::string text) {
  const Json verdict = run_for_verdict(Source(parse_yaml(text, "the proof", false), {}, "proof"));
  for (const Json& check : verdict["checks"]) {
    if (check["passed"] == true) {
      continue;
    }
    if (check["implied"] == false || check["path"] == "messages.produced") {
      return "";
    }
    // Side effects, such as refused publishes, fail any `expect` that does not name them.
    const Json& actual = check["actual"];
    const std::string line =
        "  " + check["path"].get<std::string>() + ": " + (actual.is_string() ? actual.dump() : "{min: 0}") + "\n";
    text += text.find(line) == std::string::npos ? line : "";
  }
  return text;
}

/// The first line has a checksum of the rest, so that a later audit can tell whether the user has edited the file.
std::string with_checksum(const std::string& text) {
  return fmt::format("# Once edited, this file is never replaced. Checksum: {:016x}\n{}", hash_text(text), text);
}

bool is_edited(const Destination& proof, const std::string& text) {
  if (std::error_code error; !std::filesystem::is_regular_file(proof.file, error)) {
    return false;
  }
  const std::string present = read_file(proof.file);
  return !present.empty() && present != text && present != with_checksum(present.substr(present.find('\n') + 1));
}

/// Gives the proof's text, or sets `no_proof`. The mutex guards the shared broker, whose caches fill as it is asked.
std::string find_proof(Finding& finding, std::mutex& broker_mutex) {
  std::string reason = finding.experiments.empty()
                           ? "the settings involved make no difference that a run can show"
                           : "no trial run showed it; another setting or another copy may hide it";
  for (const Experiment& plan : finding.experiments) {
    try {
      std::unique_lock lock(broker_mutex);
      std::string draft = scenario_for(finding, plan);
      lock.unlock();
      if (std::string text = tried_scenario(std::move(draft)); !text.empty()) {
        return text;
      }
    } catch (const InputError& error) {
      reason = std::string("a scenario cannot express it (") + error.what() + ")";
    }
  }
  finding.no_proof = reason;
  return "";
}

}  // namespace

std::string scenario_for(const std::string& name, const std::string& claim, const Survey& survey,
                         const Experiment& plan) {
  const Probe& message = plan.message;
  const std::string publisher = "{name: probe, exchange: " + yaml::quote(message.exchange) +
                                ", routing_key: " + yaml::quote(message.key) +
                                (message.headers.empty() ? "" : ", headers: " + yaml::flow({message.headers})) +
                                ", count: " + std::to_string(plan.count) + ", size: " + std::to_string(plan.size) +
                                ", persistent: true, " + plan.publisher + "}";
  return "name: " + yaml::quote(name) + "\ndescription: " + yaml::quote(claim + ". " + plan.story) +
         "\nduration: " + yaml::span(plan.duration) + "\n" + broker_for(survey.broker(), plan) + "\n\n" +
         excerpt_for(survey, plan) + "\n" + lines("publishers", "  - ", {publisher}) +
         lines("consumers", "  - ", plan.consumers) + lines("faults", "  - ", plan.faults) +
         lines("changes", "  - ", plan.changes) + "\n" + lines("expect", "  ", plan.expectations);
}

std::string file_stem_for(const std::string& rule, std::string object, const std::string& id) {
  constexpr std::size_t longest_object = 60;
  object = object.substr(0, longest_object);
  std::replace_if(
      object.begin(), object.end(), [](unsigned char letter) { return letter > 'z' || std::isalnum(letter) == 0; },
      '_');
  return fmt::format("{}-{}-{:010x}", rule, object, hash_text(id) >> 24U);
}

void make_directory(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) {
    throw InputError("cannot make the directory " + directory.string() + ": " + error.message());
  }
}

bool write_unless_edited(const Destination& file, const std::string& text) {
  if (is_edited(file, text)) {
    return false;
  }
  write_file(file, with_checksum(text));
  return true;
}

void write_proofs(Findings& findings, const std::filesystem::path& directory,
                  const std::function<Destination(const std::filesystem::path&)>& claim) {
  make_directory(directory);
  std::vector<Destination> files;
  for (const Finding& finding : findings) {
    files.push_back(claim(directory / (file_stem_for(finding.rule->name, finding.object, finding.id()) + ".yaml")));
  }
  std::mutex broker_mutex;
  std::vector<std::string> texts(findings.size());
  const auto prove = [&](std::size_t index, std::size_t /*worker*/, const Progress& /*beat*/) {
    texts[index] = find_proof(findings[index], broker_mutex);
  };
  in_parallel(findings.size(), threads_for(0), prove, {});
  // One thread writes the files, so that no draft is begun while an interrupt removes the others.
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (!texts[index].empty()) {
      findings[index].proof_is_edited = !write_unless_edited(files[index], texts[index]);
      findings[index].proof = files[index].name.string();
    }
  }
}

}  // namespace brokersim::audit
