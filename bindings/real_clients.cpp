#include <pybind11/stl/filesystem.h>

#include <condition_variable>
#include <thread>

#include "bindings/heartbeat.hpp"
#include "bindings/module.hpp"
#include "bindings/trace_columns.hpp"
#include "sim/formats/output/text.hpp"
#include "sim/jobs/serve/service.hpp"
#include "sim/jobs/test/moment_hunt.hpp"

namespace brokersim::bindings {
namespace {

/// Serves on a thread of its own, so that the clients may be in the same interpreter.
class BackgroundService {
 public:
  BackgroundService(const Source& source, const serve::Options& options)
      : service_(std::in_place, source, options),
        address_(to_text(service_->address())),
        thread_([this] { serve(); }) {}
  BackgroundService(const BackgroundService&) = delete;
  BackgroundService& operator=(const BackgroundService&) = delete;
  ~BackgroundService() { stop(); }

  [[nodiscard]] const std::string& address() const { return address_; }

  void control(const std::string& verb, const std::string& body, const std::string& vhost) {
    between_turns([&] { service_->control(verb, body, vhost); });
  }

  std::string definitions() {
    if (thread_.joinable()) {
      between_turns([&] { definitions_ = to_text(service_->definitions()); });
    }
    return definitions_;
  }

  /// Throws what ended the server before its time, if anything did.
  void close() {
    stop();
    if (service_) {
      definitions_ = to_text(service_->definitions());
      service_.reset();
    }
    if (failure_) {
      std::rethrow_exception(std::exchange(failure_, nullptr));
    }
  }

 private:
  void serve() {
    std::unique_lock lock(mutex_);
    try {
      while (!is_stopping_) {
        service_->server().turn();
        turn_may_begin_.wait(lock, [this] { return callers_ == 0; });
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  // The server has a turn after the work, and before the caller goes on, so that its sockets show what was done.
  void between_turns(const std::function<void()>& work) {
    if (!thread_.joinable()) {
      throw InputError("the server is closed");
    }
    ++callers_;
    service_->server().wake();
    const std::lock_guard lock(mutex_);
    --callers_;
    turn_may_begin_.notify_one();
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    const auto take_turn = [this] {
      service_->server().wake();
      service_->server().turn();
    };
    take_turn();
    work();
    take_turn();
  }

  void stop() {
    if (thread_.joinable()) {
      is_stopping_ = true;
      service_->server().wake();
      thread_.join();
    }
  }

  std::optional<serve::Service> service_;
  std::string address_;
  std::string definitions_;
  std::mutex mutex_;
  std::condition_variable turn_may_begin_;
  std::atomic<int> callers_ = 0;
  std::atomic<bool> is_stopping_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

/// A program's output goes to standard error, as it does from the command.
template <typename Work>
auto showing_output(Work work) {
  try {
    const py::gil_scoped_release released;
    return work();
  } catch (const test::ProgramError& error) {
    py::print(py::bytes(error.output).attr("decode")("utf-8", "replace"),
              py::arg("file") = py::module_::import("sys").attr("stderr"));
    throw;
  }
}

/// Programs in virtual time run in this interpreter, and can import what it can.
guest::Interpreter this_interpreter() {
  const py::module_ sys = py::module_::import("sys");
  std::string path;
  for (const py::handle entry : sys.attr("path")) {
    path += (path.empty() ? "" : ":") +
            std::filesystem::absolute("." / entry.cast<std::filesystem::path>()).lexically_normal().string();
  }
  return {sys.attr("executable").cast<std::filesystem::path>().string(), path};
}

py::tuple test_programs(const Source& source, const std::vector<std::string>& explained, bool debug,
                        py::handle progress) {
  TraceColumns trace;
  test::Options options{&trace, Heartbeat(progress), explained};
  if (debug) {
    options.debug = [](const std::string& line) { dprintf(STDERR_FILENO, "%s\n", escaped(line).c_str()); };
  }
  const guest::Interpreter python = this_interpreter();
  const test::Tested tested =
      showing_output([&] { return test::run_programs(read_scenario(source, Audience::programs), python, options); });
  return py::make_tuple(to_text(tested.result), trace.release(), py::bytes(tested.output));
}

}  // namespace

void register_real_clients(py::module_& python_module) {
  using Released = py::call_guard<py::gil_scoped_release>;
  python_module.def("source_to_serve", &serve::source_to_serve);
  py::class_<BackgroundService>(python_module, "Service")
      .def(py::init([](const Source& source, std::uint16_t port, double speed, const std::vector<std::string>& logins,
                       const std::vector<std::string>& vhosts) {
        return std::make_unique<BackgroundService>(source, serve::Options{port, speed, logins, vhosts});
      }))
      .def("address", &BackgroundService::address)
      .def("control", &BackgroundService::control, Released())
      .def("definitions", &BackgroundService::definitions, Released())
      .def("close", &BackgroundService::close, Released());
  python_module.def("test_programs", &test_programs);
  python_module.def("summarize_test", [](const std::string& result) { return test::account_of(Json::parse(result)); });
  py::class_<test::MomentHunt>(python_module, "MomentHunt")
      .def(py::init([](const Source& source, const std::string& options) {
        return std::make_unique<test::MomentHunt>(source, parse_json(options, "hunt", false), this_interpreter());
      }))
      .def("run", [](test::MomentHunt& search,
                     py::handle progress) { showing_output([&] { search.run(Heartbeat(progress)); }); })
      .def("source_of", &test::MomentHunt::source_of)
      .def("output", [](const test::MomentHunt& search) { return py::bytes(search.output()); })
      .def("describe", [](const test::MomentHunt& search) { return to_text(search.describe()); });
  python_module.def("summarize_moment_hunt",
                    [](const std::string& hunt) { return test::account_of_hunt(Json::parse(hunt)); });
}

}  // namespace brokersim::bindings
