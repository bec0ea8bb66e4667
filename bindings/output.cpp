#include <csignal>
#include <nlohmann/json.hpp>

#include "bindings/module.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/formats/output/outputs.hpp"
#include "sim/results/summary.hpp"

namespace brokersim::bindings {
namespace {

extern "C" void die_without_drafts(int signal) {
  remove_drafts();
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

/// While this object lives, a signal that would kill the interpreter first removes the drafts. A signal that Python
/// handles waits until the file is complete. The guard is made and destroyed under the GIL, which `signal.signal` needs
/// too.
class DraftGuard : Pinned {
 public:
  DraftGuard() {
    ++living_;
    swap_handlers(SIG_DFL, die_without_drafts);
  }

  ~DraftGuard() {
    if (--living_ == 0) {
      swap_handlers(die_without_drafts, SIG_DFL);
    }
  }

 private:
  static void swap_handlers(PyOS_sighandler_t from, PyOS_sighandler_t to) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
      if (PyOS_getsig(signal) == from) {
        PyOS_setsig(signal, to);
      }
    }
  }

  static inline int living_ = 0;
};

void save(const std::filesystem::path& path, const std::string& text,
          const std::vector<std::filesystem::path>& inputs) {
  const DraftGuard guard;
  // The GIL is released because the reader of a pipe may be another thread.
  const py::gil_scoped_release released;
  Outputs outputs;
  outputs.protect(inputs);
  write_file(outputs.claim(path, "saving"), text);
}

}  // namespace

void register_output(py::module_& python_module) {
  python_module.attr("format_version") = format_version;
  python_module.def("refuse_newer_format", &refuse_newer_format);
  python_module.def("summarize", [](const std::string& result) { return summarize(Json::parse(result)); });
  python_module.def("digest_of", [](const std::string& result) { return digest_of(Json::parse(result)).dump(); });
  python_module.def("write_file", &save);
}

}  // namespace brokersim::bindings
