#include <chrono>
#include <csignal>

#include "sim/jobs/serve/launch.hpp"
#include "sim/jobs/serve/server.hpp"
#include "sim/jobs/test/venue.hpp"

namespace brokersim::test {
namespace {

class RealProcess final : public Process {
 public:
  explicit RealProcess(const serve::Child::Launch& launch) : child_(launch) {}

  std::string read_output() override { return child_.read_output(); }
  std::optional<int> exit_status() override { return child_.exit_status(); }
  void ask_to_stop() override { child_.ask_to_stop(); }
  void set_paused(bool is_paused) override { child_.signal(is_paused ? SIGSTOP : SIGCONT); }
  void kill() override { child_.kill(); }

 private:
  serve::Child child_;
};

class RealTime final : public Venue {
 public:
  explicit RealTime(Cluster& cluster) : cluster_(cluster), server_(cluster) {}

  void add(serve::Entrance entrance) override { ports_.push_back(server_.listen(0, std::move(entrance))); }

  std::unique_ptr<Process> start(std::size_t program) override {
    const ProgramSpec& spec = cluster_.scenario().programs[program];
    try {
      return std::make_unique<RealProcess>(serve::launch_of(spec, ports_[program]));
    } catch (const InputError& error) {
      throw InputError("program '" + spec.name + "': " + error.what());
    }
  }

  [[nodiscard]] bool has_caller(std::size_t program) const override { return server_.has_caller(ports_[program]); }

  std::optional<Refusal> turn(Time /*until*/) override {
    server_.turn();
    return std::nullopt;
  }

  void skip_idle_time(Time until) override {
    Engine& engine = cluster_.engine();
    const auto began = std::chrono::steady_clock::now();
    for (Time next = engine.next_work();
         next < until && std::chrono::steady_clock::now() - began < std::chrono::milliseconds(50);
         next = engine.next_work()) {
      server_.advance(next - engine.now());
    }
  }

 private:
  Cluster& cluster_;
  serve::Server server_;
  std::vector<std::uint16_t> ports_;
};

}  // namespace

std::unique_ptr<Venue> in_real_time(Cluster& cluster) { return std::make_unique<RealTime>(cluster); }

}  // namespace brokersim::test
