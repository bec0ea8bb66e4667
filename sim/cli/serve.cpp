#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "sim/cli/command.hpp"
#include "sim/cli/interrupts.hpp"
#include "sim/formats/output/format_version.hpp"
#include "sim/jobs/serve/child.hpp"
#include "sim/jobs/serve/service.hpp"

namespace brokersim::cli {
namespace {

serve::Options serve_options(const Invocation& invocation) {
  constexpr std::size_t usual_port = 5672;
  const bool takes_any = invocation.has("port") ? invocation.text("port") == "0" : !invocation.command.empty();
  const double speed = invocation.values["speed"].as<double>();

  return {static_cast<std::uint16_t>(takes_any ? 0 : invocation.number("port", 65'530, usual_port)), speed,
          invocation.texts("login"), invocation.texts("vhost")};
}

std::string banner_of(const Json& address) {
  std::string text = fmt::format("brokersim is listening on {}\nIt is a broker for tests, and stores nothing.\n",
                                 address["url"].get<std::string>());
  for (const auto& [node, url] : address["nodes"].items()) {
    text += fmt::format("{} alone: {}\n", node, url.get<std::string>());
  }
  for (const Json& note : address["notes"]) {
    text += note.get<std::string>() + "\n";
  }
  return text;
}

bool is_interrupted() {
  try {
    check_for_interrupt();
    return false;
  } catch (const Interrupted&) {
    return true;
  }
}

/// Gives the command's exit status. After an interrupt, the command has a moment to close its connections.
int serve_command_until_it_ends(serve::Service& service, const std::vector<std::string>& command) {
  constexpr std::chrono::seconds grace{2};
  const Json& address = service.address();
  serve::Child child({command, {{"AMQP_URL", address["url"]}, {"AMQP_PORT", address["port"].dump()}}});
  while (!child.exit_status() && !is_interrupted()) {
    service.server().turn();
  }
  if (const std::optional<int> status = child.exit_status()) {
    // What it sent last is still to be read.
    service.server().wake();
    service.server().turn();
    return *status;
  }
  child.ask_to_stop();
  for (const auto end = std::chrono::steady_clock::now() + grace;
       !child.exit_status() && std::chrono::steady_clock::now() < end;) {
    service.server().turn();
  }
  return interrupted;
}

ExitStatus execute_serve(const Invocation& invocation) {
  const DeferredInterrupts deferred(std::numeric_limits<int>::max());
  Console console(invocation.has("json"));
  const Source source =
      as_set(serve::source_to_serve(invocation.files.empty() ? "" : invocation.files.front()), invocation);
  console.protect({invocation.files.begin(), invocation.files.end()});
  console.protect(source.inputs());
  const std::optional<Destination> definitions = invocation.claim("definitions-out", console);
  serve::Service service(source, serve_options(invocation));
  const std::string greeting =
      invocation.has("json") ? versioned(service.address()).dump() + "\n" : banner_of(service.address());
  int status = success;
  if (invocation.command.empty()) {
    console.print(greeting);
    while (!is_interrupted()) {
      service.server().turn();
    }
  } else {
    // Standard output is the command's.
    std::cerr << greeting;
    status = serve_command_until_it_ends(service, invocation.command);
    if (service.server().frontage().connections == 0) {
      std::cerr
          << "brokersim: the command never connected. If it does not read AMQP_URL, it may have used a real broker.\n";
    }
  }
  if (definitions) {
    write_file(*definitions, to_text(service.definitions()));
  }
  return static_cast<ExitStatus>(status);
}

}  // namespace

Command serve_command() {
  const auto declare = [](options::options_description_easy_init add) {
    add("port", takes("N"), "default: 5672, or with a command any free port; 0 takes any free port");
    add("speed", options::value<double>()->value_name("X")->default_value(1, "1"),
        "run the broker's clock so many times as fast");
    add("login", takes_many("USER:PASSWORD"), "accept this login besides guest; may be repeated");
    add("vhost", takes_many("NAME"), "have this virtual host too; may be repeated");
    add("definitions-out", takes("FILE"), "at the end, write what the clients declared, for `audit`");
    declare_set(add);
  };
  return {
      "serve",
      "[FILE] [-- COMMAND]",
      "Be a broker for the tests of real AMQP clients, on loopback",
      "brokersim serve --definitions-out declared.json -- python3 publish.py",
      0,
      1,
      declare,
      execute_serve,
      "FILE is an export or a scenario to start from. A COMMAND gets AMQP_URL, and the server ends with it and has\n"
      "its exit status. Clients move the clock and inject faults by publishing to the exchange brokersim.control.\n"
      "It is for tests, and stores nothing.",
      true};
}

}  // namespace brokersim::cli
