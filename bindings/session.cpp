#include "sim/jobs/script/session.hpp"

#include <nlohmann/json.hpp>

#include "bindings/module.hpp"
#include "sim/formats/output/json.hpp"
#include "sim/scenario/release.hpp"

namespace brokersim::bindings {

// These methods keep the GIL, which makes one `Session` safe to share among threads.
void register_session(py::module_& python_module) {
  py::class_<Session>(python_module, "Session")
      .def(py::init([](const std::string& version, bool permits_transient_queues) {
        core::BrokerConfig limits = Release(version).limits();
        limits.permits_transient_queues |= permits_transient_queues;
        return std::make_unique<Session>(limits);
      }))
      .def_static("note_on", [](const std::string& version) { return Release(version).note(); })
      .def("seconds", [](const Session& session) { return to_seconds(session.now()); })
      .def("perform",
           [](Session& session, const std::string& step, const std::string& origin) {
             return to_text(json_of({session.perform(read_step(parse_json(step, origin, false)))}));
           })
      .def("inspect",
           [](Session& session, const std::string& queue) { return to_text(json_of({session.inspect(queue)})); });
}

}  // namespace brokersim::bindings
