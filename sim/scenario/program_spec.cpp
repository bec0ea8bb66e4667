#include "sim/scenario/program_spec.hpp"

#include "sim/formats/input/scalars.hpp"

namespace brokersim {

using namespace formats;

namespace {

std::vector<std::string> read_command(const DocumentNode& node) {
  if (node.kind == DocumentNode::Kind::scalar) {
    return {"/bin/sh", "-c", node.text};
  }
  std::vector<std::string> words;
  for (const DocumentNode& word : items_of(node)) {
    words.push_back(read_text(word));
  }
  if (words.empty()) {
    throw node.error("command: it is empty");
  }
  return words;
}

std::map<std::string, std::string> read_environment(const DocumentNode& node) {
  if (node.kind == DocumentNode::Kind::scalar || node.kind == DocumentNode::Kind::list) {
    throw node.error("env: expected a mapping such as {COUNT: 20}");
  }
  std::map<std::string, std::string> variables;
  for (const DocumentNode& item : node.items) {
    variables[item.key] = read_text(item);
  }
  return variables;
}

Pattern read_line_pattern(const DocumentNode& node) {
  try {
    return Pattern(read_text(node));
  } catch (const std::invalid_argument& error) {
    throw node.error(node.key + ": this is no regular expression: " + error.what());
  }
}

Pattern read_mark(const DocumentNode& node) {
  if (Pattern pattern = read_line_pattern(node); pattern.has_group()) {
    return pattern;
  }
  throw node.error(node.key + ": it needs a group for the message's id, as in '^" + node.key + " (\\S+)'");
}

}  // namespace

Keys keys_of(ProgramSpec& program) {
  using Environment = decltype(program.environment);
  return {
      key("name", program.name, text(), required, "Unique among programs, publishers and consumers."),
      key("command", program.command, Format<std::vector<std::string>>{"text or list", read_command}, required,
          "The program and its arguments, or a line for the shell."),
      key("env", program.environment, Format<Environment>{"mapping", read_environment}, unset,
          "Further variables. Here and in `command`, `${AMQP_URL}` and `${AMQP_PORT}` are filled in."),
      key("directory", program.directory, text(), unset, {"Where it runs.", "the folder of this file"}),
      key("restart_after", program.restart_after, duration(), unset,
          {"This makes it a service, which is started again this long after it ends.", "it runs once"}),
      key("start", program.start, duration(), unset,
          {"When it is started.", "a service at once, and any other when the services have subscribed"}),
      key("patience", program.patience, positive_duration(), "30s",
          "How long it may take to connect, or do nothing while it has work to do."),
      key("vhost", program.vhost, text(), unset, {"In its `AMQP_URL`.", "the only vhost of the definitions, or `/`"}),
      key("node", program.node, text(), unset, {"The only node that it reaches.", "any that is up"})};
}

Keys keys_of(Marks& marks) {
  const Format<Pattern> mark{"regular expression", read_mark};
  return {key("produced", marks.produced, mark, unset, "A program has a message to publish."),
          key("processed", marks.processed, mark, unset, "A program has finished the work that a message asks for."),
          key("failed", marks.failed, mark, unset, "A program knows that it could not publish a message."),
          key("ignored_exchanges", marks.ignored_exchanges, Format<Pattern>{"regular expression", read_line_pattern},
              "^celeryev$|[.]pidbox$",
              "What programs publish to these is their library's housekeeping, and is not counted.")};
}

}  // namespace brokersim
