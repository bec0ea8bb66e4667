#include "sim/scenario/program_spec.hpp"

#include "sim/formats/input/scalars.hpp"

namespace brokersim {

using namespace formats;

namespace {

std::vector<std::string> read_words(const DocumentNode& node) {
  std::vector<std::string> words;
  for (const DocumentNode& word : items_of(node)) {
    words.push_back(read_text(word));
  }
  return words;
}

std::vector<std::string> read_command(const DocumentNode& node) {
  if (node.kind == DocumentNode::Kind::scalar) {
    return {"/bin/sh", "-c", node.text};
  }
  std::vector<std::string> words = read_words(node);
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

Mark read_mark(const DocumentNode& node) {
  static const Pattern function(R"(^[\w./-]+:[\w.]+$)");
  if (node.kind == DocumentNode::Kind::map) {
    Mark mark;
    read_keys(node, keys_of(mark));
    return mark;
  }
  if (const std::string written = read_text(node); written == "call" || function.found_in(written)) {
    return {.function = written == "call" ? "" : written};
  }
  if (Pattern pattern = read_line_pattern(node); pattern.has_group()) {
    return {std::move(pattern)};
  }
  throw node.error(node.key + ": it needs a group for the message's id, as in '^" + node.key + " (\\S+)'");
}

}  // namespace

Keys keys_of(ProgramSpec& program) {
  using Environment = decltype(program.environment);
  return {key("name", program.name, text(), required, "Unique among programs, publishers and consumers."),
          key("command", program.command, Format<std::vector<std::string>>{"text or list", read_command}, unset,
              "The program and its arguments, or a line for the shell. It runs in real time."),
          key("python", program.python, text(), unset,
              "In place of `command`: a file, a module or `module:function`, which runs in "
              "[virtual time](../python-programs.md)."),
          key("args", program.arguments, Format<std::vector<std::string>>{"list of texts", read_words}, unset,
              "The arguments of a `python` program."),
          key("preload", program.preloaded, names("name or list"), unset,
              "Libraries of a `python` program that are imported once, and not at each of its starts."),
          key("env", program.environment, Format<Environment>{"mapping", read_environment}, unset,
              "Further variables. Here and in `command`, `${AMQP_URL}` and `${AMQP_PORT}` are filled in."),
          key("directory", program.directory, text(), unset, {"Where it runs.", "the folder of this file"}),
          key("restart_after", program.restart_after, duration(), unset,
              {"This makes it a service, which is started again this long after it ends.", "it runs once"}),
          key("start", program.start, duration(), unset,
              {"When it is started.", "a service at once, and any other when the services have subscribed"}),
          key("patience", program.patience, positive_duration(), unset,
              {"How long the test waits for the program to connect, or for a sign of life while it has work to do.",
               "30s, or 10min for `python`"}),
          key("vhost", program.vhost, text(), unset,
              {"The vhost in its `AMQP_URL`.", "the only vhost of the definitions, or `/`"}),
          key("node", program.node, text(), unset, {"The only node that it reaches.", "any that is up"})};
}

Keys keys_of(Mark& mark) {
  return {key("function", mark.function, text(), required, "The Python function to wrap, as `module:function`."),
          key("id", mark.id, text(), unset, "An expression in its arguments that gives the message's id.")};
}

Keys keys_of(Marks& marks) {
  const auto mark = [](std::string_view name, std::optional<Mark>& target, const char* help) {
    Key either = section(name, target, help);
    either.type = "text or mapping";
    either.read = [&target](const DocumentNode& node) { target = read_mark(node); };
    return either;
  };
  return {mark("produced", marks.produced, "Shows that a program has a message to publish."),
          mark("processed", marks.processed, "Shows that a program has finished the work that a message asks for."),
          mark("failed", marks.failed, "Shows that a program knows that it could not publish a message."),
          key("identify", marks.identify, text(), unset,
              {"For `python` programs, an expression in `body` that gives the id of a message that they publish.",
               "the id is looked for in the message"}),
          key("ignored_exchanges", marks.ignored_exchanges, Format<Pattern>{"regular expression", read_line_pattern},
              "^celeryev$|[.]pidbox$",
              "What programs publish to these is their library's housekeeping, and is not counted.")};
}

}  // namespace brokersim
