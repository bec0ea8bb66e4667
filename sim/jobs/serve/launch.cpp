#include "sim/jobs/serve/launch.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "sim/jobs/serve/server.hpp"

namespace brokersim::serve {

Child::Launch launch_of(const ProgramSpec& program, std::uint16_t port) {
  const std::map<std::string, std::string> address{{"AMQP_URL", url_of(port, program.vhost)},
                                                   {"AMQP_PORT", std::to_string(port)}};
  Child::Launch launch{program.python.empty() ? program.command : program.arguments, program.environment,
                       program.directory, true};
  for (const auto& [name, value] : address) {
    for (std::string& word : launch.command) {
      boost::replace_all(word, "${" + name + "}", value);
    }
    for (auto& [own_name, own_value] : launch.environment) {
      boost::replace_all(own_value, "${" + name + "}", value);
    }
    launch.environment.emplace(name, value);
  }
  launch.environment.insert({{"NO_COLOR", "1"}, {"TERM", "dumb"}, {"BROKERSIM_MARKS", "1"}});
  return launch;
}

}  // namespace brokersim::serve
