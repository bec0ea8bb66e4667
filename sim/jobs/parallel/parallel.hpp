#pragma once

#include <cstddef>
#include <functional>

#include "sim/world/world.hpp"

namespace brokersim {

inline constexpr std::size_t most_jobs = 1024;

/// One piece of work. `worker` is below the number of threads. A long task calls `beat`, which throws to end it.
using Task = std::function<void(std::size_t index, std::size_t worker, const Progress& beat)>;

/// A `jobs` of 0 stands for all cores.
std::size_t threads_for(std::size_t jobs);
/// Like the above, but a source with handler functions gets one thread, so that their calls keep an order.
std::size_t threads_for(const Source& source, std::size_t jobs);

/// Begins the tasks in order. Only the calling thread calls `progress`, and with one thread it does the work too. The
/// first exception from a task or from `progress` ends all tasks, and is rethrown here.
void in_parallel(std::size_t count, std::size_t threads, const Task& task, const Progress& progress);

}  // namespace brokersim
