#include "sim/jobs/fix/fix.hpp"

#include "sim/cli/hunt.hpp"
#include "sim/cli/progress.hpp"
#include "sim/jobs/audit/proof.hpp"

namespace brokersim::cli {
namespace {

fix::Options fix_options(const Invocation& invocation) {
  const DocumentNode hunting = hunt_options(invocation);
  if (!invocation.has("hunt") && !hunting.items.empty()) {
    throw hunting.items.front().error("this option is for a hunt, so it needs --hunt");
  }
  return {.seeds = invocation.number("seeds", fix::most_seeds, 0),
          .hunt = invocation.has("hunt") ? std::optional(hunt::read_options(hunting)) : std::nullopt,
          .fail_on = invocation.text_or_empty("fail-on"),
          .baseline = invocation.text_or_empty("baseline"),
          .release = invocation.text_or_empty("broker-version")};
}

fix::Subject fix_subject(const Invocation& invocation, Console& console) {
  console.protect({invocation.files.front()});
  fix::Subject subject = fix::read_subject(invocation.files.front());
  if (Source* source = std::get_if<Source>(&subject)) {
    console.protect(source->inputs());
    *source = as_set(std::move(*source), invocation);
    if (invocation.has("seed")) {
      source->set({"seed"}, plain_scalar(invocation.text("seed"), "--seed"));
    }
  } else if (invocation.has("set") || invocation.has("seed")) {
    throw InputError("--set and --seed are for a scenario. An export is fixed as the broker has it");
  }
  return subject;
}

std::map<std::string, Destination> claim_plan(const Invocation& invocation, Console& console) {
  std::map<std::string, Destination> files;
  if (invocation.has("plan")) {
    const std::filesystem::path directory = invocation.text("plan");
    audit::make_directory(directory);
    for (const char* name : fix::plan_file_names) {
      files.emplace(name, console.claim(directory / name, "--plan"));
    }
  }
  return files;
}

ExitStatus execute_fix(const Invocation& invocation) {
  Console console(invocation.has("json"));
  fix::Fix job(fix_subject(invocation, console), fix_options(invocation));
  console.protect(job.inputs());
  const std::map<std::string, Destination> plan = claim_plan(invocation, console);
  const std::optional<Destination> out = invocation.claim("out", console);
  with_progress([&](const auto& progress) { job.run(progress); });
  const Json& description = job.describe();
  if (out) {
    write_file(*out, job.text_for(out->file.empty() ? "" : out->name));
  }
  if (!plan.empty()) {
    for (const auto& [name, text] : fix::plan_files(description)) {
      write_file(plan.at(name), text);
    }
  }
  console.print(invocation.has("json") ? to_text(description) : fix::summarize(description, !plan.empty()));
  const bool is_cured = description.at("after").at("passed");
  console.remark(!out ? "\n--out FILE writes the result.\n"
                      : (is_cured ? "\nThe result is in " : "\nThe best attempt is in ") + invocation.text("out") +
                            "\n");
  return is_cured ? success : breach;
}

}  // namespace

Command fix_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("out", takes("FILE"), "write the fixed scenario or export");
    add("plan", takes("DIR"),
        "write the commands, their undo, the changed definitions, the migration and the Spring keys");
    add("seeds", takes("N"), "seeds that it must pass on, from the scenario's; default: 3");
    add("hunt", "it must also pass a hunt, which takes the next five options");
    add("kinds", takes("LIST"), "kinds of fault to try; default: all that are temporary");
    add("budget", takes("N"), "schedules of faults in each hunt");
    add("max-faults", takes("N"), "the most faults in one schedule; default: 3");
    add("max-downtime", takes("TIME"), "the longest that a fault lasts; default: 1h");
    add("jobs", takes("N"), "threads; default: all cores");
    declare_set(add);
    add("seed", takes("N"), "use this random seed instead of the scenario's");
    add("fail-on", takes("LEVEL"), "for an export: fix the findings from this severity up; default: high");
    add("baseline", takes("FILE"), "for an export: leave the findings whose ids it lists");
    add("broker-version", takes("X.Y"), "for an export: judge by this RabbitMQ version, and not by the file's");
  };
  return {"fix",
          "FILE",
          "Find the settings that stop the losses, prove them, and write what to apply",
          "brokersim examples weaknesses/early-ack --out weak.yaml\n"
          "brokersim fix weak.yaml --hunt --budget 200 --out fixed.yaml",
          1,
          1,
          declare,
          execute_fix,
          "FILE is a scenario, which is run again after each change, or an export, which is audited again. It never "
          "changes\n"
          "the load, the faults or `expect`, and it runs no command. The exit status is 1 if it finds no cure."};
}

}  // namespace brokersim::cli
