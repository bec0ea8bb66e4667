#include "sim/jobs/fix/rabbitmqctl.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/formats/input/safe_text.hpp"

namespace brokersim::fix::rabbitmqctl {
namespace {

bool is_plain(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         std::string_view("_-./").find(letter) != std::string_view::npos;
}

/// Bash and Erlang both read these escapes.
std::string in_octal(const std::string& text) {
  std::string written;
  for (const char letter : text) {
    written += is_plain(letter) ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return written;
}

std::string compact(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace); }

std::string binary(const Json& text) { return "<<\"" + in_octal(text) + "\">>"; }

std::string decoded(const Json& json) {
  std::string text;
  for (const char letter : compact(json)) {
    text += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  }
  return "rabbit_json:decode(<<\"" + text + "\">>)";
}

std::string resource(const Json& entry, const std::string& kind, const char* key) {
  return fmt::format("rabbit_misc:r({}, {}, {})", binary(entry.at("vhost")), kind, binary(entry.at(key)));
}

std::string eval(const std::string& expression) { return "rabbitmqctl eval " + quoted(expression + "."); }

/// A word that starts with a dash would pass for an option.
std::string call(const std::string& verb, const Json& entry, const std::string& options,
                 std::vector<std::string> operands) {
  const std::string vhost = entry.at("vhost");
  const bool has_dash = std::ranges::any_of(operands, [](const std::string& each) { return each.starts_with('-'); });
  std::ranges::transform(operands, operands.begin(), quoted);
  return fmt::format("rabbitmqctl {} {}{}{}{} {}", verb, vhost.starts_with('-') ? "--vhost=" : "-p ", quoted(vhost),
                     options, has_dash ? " --" : "", fmt::join(operands, " "));
}

}  // namespace

std::string quoted(const std::string& text) {
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    return text;
  }
  // What a terminal would not show as it is must still be copied as it is.
  if (escaped(text) != text) {
    return "$'" + in_octal(text) + "'";
  }
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? "'\\''" : std::string{letter};
  }
  return word + "'";
}

std::string set_policy(const Json& policy) {
  const bool is_operators = policy.contains("value");
  const Json& value = is_operators ? policy.at("value") : policy;
  return call(
      is_operators ? "set_operator_policy" : "set_policy", policy,
      fmt::format(" --apply-to {} --priority {}", value.at("apply-to").get<std::string>(), value.at("priority").dump()),
      {policy.at("name").get<std::string>(), value.at("pattern").get<std::string>(), compact(value.at("definition"))});
}

std::string clear_policy(const Json& policy) {
  return call(policy.contains("value") ? "clear_operator_policy" : "clear_policy", policy, "",
              {policy.at("name").get<std::string>()});
}

std::string import_definitions(const Json& definitions) {
  return "printf %s " + quoted(compact(definitions)) + " | rabbitmqctl import_definitions";
}

// rabbitmqctl has no command of its own for an exchange or a binding.
std::string remove(const std::string& list, const Json& entry) {
  if (list == "queues") {
    return call("delete_queue", entry, "", {entry.at("name").get<std::string>()});
  }
  if (list == "parameters") {
    return call("clear_parameter", entry, "", {"shovel", entry.at("name").get<std::string>()});
  }
  if (list == "exchanges") {
    return eval(fmt::format("rabbit_exchange:delete({}, false, <<\"cli\">>)", resource(entry, "exchange", "name")));
  }
  return eval(
      fmt::format("[rabbit_binding:remove(B, <<\"cli\">>) || {{binding, _, K, _, A}} = B <- "
                  "rabbit_binding:list_for_source_and_destination({}, {}), K == {}, rabbit_misc:amqp_table(A) == {}]",
                  resource(entry, "exchange", "source"), resource(entry, entry.at("destination_type"), "destination"),
                  binary(entry.at("routing_key")), decoded(entry.at("arguments"))));
}

std::string alter_shovel(const Json& from, const Json& to) {
  Json changed = Json::object();
  Json removed = Json::array();
  for (const auto& [key, value] : to.at("value").items()) {
    if (from.at("value").value(key, Json()) != value) {
      changed[key] = value;
    }
  }
  for (const auto& [key, value] : from.at("value").items()) {
    if (!to.at("value").contains(key)) {
      removed.push_back(key);
    }
  }
  const std::string address = fmt::format("{}, <<\"shovel\">>, {}", binary(to.at("vhost")), binary(to.at("name")));
  return eval(
      fmt::format("Old = rabbit_data_coercion:to_map(rabbit_runtime_parameters:value({0})), ok = "
                  "rabbit_runtime_parameters:set({0}, maps:to_list(maps:merge(maps:without({1}, Old), {2})), none)",
                  address, decoded(removed), decoded(changed)));
}

}  // namespace brokersim::fix::rabbitmqctl
