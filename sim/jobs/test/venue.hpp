#pragma once

#include "sim/jobs/guest/nursery.hpp"
#include "sim/jobs/serve/entrance.hpp"

namespace brokersim::test {

/// One start of a program. It ends with this object at the latest.
class Process : Pinned {
 public:
  virtual ~Process() = default;

  /// What it has printed since the last call.
  virtual std::string read_output() = 0;
  /// As a shell gives it. Nothing while it runs.
  virtual std::optional<int> exit_status() = 0;
  virtual void ask_to_stop() = 0;
  virtual void set_paused(bool is_paused) = 0;
  virtual void kill() = 0;
};

/// A call that the user's own code made to its AMQP library.
struct CodeLine {
  std::string program;
  bool is_publish;
  /// Its file, its number and its text.
  std::string place;
  /// Which process of the run made the call, and which of its calls it was.
  std::uint32_t process;
  std::uint32_t call;
};

/// Where programs run and meet the broker: in real time over TCP, or in virtual time. They are known by their index.
class Venue : Pinned {
 public:
  /// A program has done what cannot work here.
  struct Refusal {
    std::size_t program;
    std::string reason;
  };

  virtual ~Venue() = default;

  /// Adds the next program.
  virtual void add(serve::Entrance entrance) = 0;
  /// Throws InputError.
  virtual std::unique_ptr<Process> start(std::size_t program) = 0;
  /// Whether the program waits to be let in.
  [[nodiscard]] virtual bool has_caller(std::size_t program) const = 0;

  /// Lets the programs and the broker go on a little, and not much beyond `until`.
  virtual std::optional<Refusal> turn(Time until) = 0;
  /// No process is left, so the time until then may pass at once.
  virtual void skip_idle_time(Time /*until*/) {}

  /// The latest call of the program that published this body, or acknowledged this tag. Null if it is not known.
  [[nodiscard]] virtual const CodeLine* publisher_of(std::size_t /*program*/, std::string_view /*body*/) const {
    return nullptr;
  }
  [[nodiscard]] virtual const CodeLine* acknowledger_of(std::size_t /*program*/, std::uint64_t /*tag*/) const {
    return nullptr;
  }
  /// What `marks.identify` made of a body; empty if nothing.
  [[nodiscard]] virtual std::string id_of(std::string_view /*body*/) const { return ""; }
};

std::unique_ptr<Venue> in_real_time(Cluster& cluster);

/// With `stops`, the programs run under a debugger, which stops at those calls.
std::unique_ptr<Venue> in_virtual_time(Cluster& cluster, std::deque<guest::Nursery>& nurseries,
                                       const Progress& progress, const std::vector<CodeLine>* stops);

}  // namespace brokersim::test
