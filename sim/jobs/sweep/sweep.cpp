#include "sim/jobs/sweep/sweep.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "sim/jobs/parallel/parallel.hpp"
#include "sim/jobs/sweep/findings.hpp"
#include "sim/results/profile_use.hpp"
#include "sim/results/verdict.hpp"

namespace brokersim {

Sweep::Sweep(Source source, SweepOptions options)
    : source_(std::move(source)), study_{.grid = Grid(std::move(options.axes)), .seeds = options.seeds} {
  if (!options.maximize.empty() && !options.minimize.empty()) {
    throw InputError("give either maximize or minimize; `expect` can bound the other figure");
  }
  study_.minimizes = !options.minimize.empty();
  if (const std::string name = options.maximize + options.minimize; !name.empty()) {
    study_.objective = study_.metrics.index_of(name, study_.minimizes ? "minimize" : "maximize");
  }
  for (const std::string& name : options.metrics) {
    study_.metrics.index_of(name, "metric");
  }
  study_.reserve();
  find_valid_cell();
  study_.result_of = [source = source_, grid = study_.grid](std::size_t cell) {
    const Scenario scenario = read_scenario(grid.source_of(source, cell));
    World unrun(scenario);
    return describe_world(unrun);
  };
}

// A mistake that every cell has is an input error, and not a finding.
void Sweep::find_valid_cell() {
  std::string first_mistake;
  for (std::size_t index = 0; index < study_.grid.size(); ++index) {
    try {
      const Cell& cell = spare_.emplace(read_cell(index));
      study_.name = source_.document().text_of("name", source_.default_name());
      study_.first_seed = cell.scenario.seed;
      study_.notes = unmodelled_note(describe_unmodelled(cell.scenario.topology));
      study_.notes.push_back(timing_note(cell.scenario.broker.profile));
      study_.notes.insert(study_.notes.end(), cell.scenario.notes.begin(), cell.scenario.notes.end());
      return;
    } catch (const InputError& error) {
      first_mistake = index == 0 ? error.what() : first_mistake;
    }
  }
  throw InputError(first_mistake);
}

// One cell for each value is enough, and there may be a million combinations.
std::vector<std::filesystem::path> Sweep::inputs() const {
  std::set<std::filesystem::path> files;
  std::size_t stride = study_.grid.size();
  for (const Axis& axis : study_.grid.axes()) {
    stride /= axis.values.size();
    for (std::size_t value = 0; value < axis.values.size(); ++value) {
      try {
        const std::vector<std::filesystem::path> named = study_.grid.source_of(source_, value * stride).inputs();
        files.insert(named.begin(), named.end());
      } catch (const InputError&) {
        // The value's cells will report the mistake. The value may still name a file.
        files.insert(source_.parts().directory / axis.values[value].text);
      }
    }
  }
  return {files.begin(), files.end()};
}

Sweep::Cell Sweep::read_cell(std::size_t index) const {
  Cell cell{index, study_.grid.source_of(source_, index)};
  cell.scenario = read_scenario(cell.source);
  World unrun(cell.scenario);
  cell.detail = detail_needed(unrun, Detail::speeds, [&](const Json& result) {
    check_written(cell.scenario, result);
    static_cast<void>(study_.metrics.paths_in(result));
  });
  return cell;
}

// What a handler function or `beat` throws is of no type that is caught here, and ends the sweep.
Sample Sweep::attempt(std::size_t run, std::optional<Cell>& cell, const Progress& beat) const {
  try {
    if (!cell || cell->index != run / study_.seeds) {
      cell = read_cell(run / study_.seeds);
    }
    reseed(cell->scenario, cell->source, study_.first_seed + run % study_.seeds);
    World world(cell->scenario);
    return study_.metrics.sample(
        world, run_and_judge(world, {.detail = cell->detail, .progress = beat, .load_must_be_sustained = true}));
  } catch (const std::runtime_error& error) {
    return {.error = error.what(), .is_internal_error = dynamic_cast<const UserError*>(&error) == nullptr};
  } catch (const std::logic_error& error) {
    return {.error = error.what(), .is_internal_error = true};
  } catch (const std::bad_alloc&) {
    return {.error = "out of memory", .is_internal_error = true};
  }
}

void Sweep::run(std::size_t first, std::size_t last, std::size_t jobs, const Progress& progress) {
  std::vector<std::optional<Cell>> cells(threads_for(source_, jobs));
  cells.front() = std::exchange(spare_, std::nullopt);
  const auto task = [&](std::size_t index, std::size_t worker, const Progress& beat) {
    study_.samples.at(first + index) = attempt(first + index, cells[worker], beat);
  };
  in_parallel(last - first, cells.size(), task, progress);
}

Json Sweep::give(std::size_t first, std::size_t last) const {
  Json runs = Json::array();
  for (std::size_t run = first; run < last; ++run) {
    runs.push_back(encode(study_.samples.at(run).value()));
  }
  return runs;
}

void Sweep::take(std::size_t first, const Json& runs) {
  for (const Json& run : runs) {
    study_.samples.at(first++) = decode_sample(run);
  }
}

void Sweep::fail(std::size_t first, std::size_t last, const std::string& why) {
  for (std::size_t run = first; run < last; ++run) {
    study_.samples.at(run) = Sample{.error = why, .is_internal_error = true};
  }
}

}  // namespace brokersim
