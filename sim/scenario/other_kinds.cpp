#include "sim/scenario/other_kinds.hpp"

#include <fmt/format.h>

#include <array>

#include "core/support/pattern.hpp"
#include "sim/formats/input/error.hpp"
#include "sim/formats/input/plain_text.hpp"

namespace brokersim {
namespace {

struct OtherKind {
  /// A pattern in which `^` is the start of any line.
  const char* sign;
  const char* name;
  /// Such a file may hold definitions, so it is refused only once it has been searched.
  bool is_a_wrapping = false;
};

/// The first kind that matches is reported.
constexpr std::array other_kinds{
    OtherKind{R"(^ *(resource|provider|module|variable) +"[\w-]+"|^terraform *\{|"terraform_version")",
              "Terraform configuration or state. Apply it first"},
    OtherKind{R"(\{\{-? *(\.Values|\.Release|\.Files|include |if |range |toYaml ))",
              "a Helm template. Give what `helm template` prints for it, or the values"},
    OtherKind{R"re("(object_totals|management_version)" *:)re", "the management API's reply to /api/overview"},
    OtherKind{R"re(\A\s*\{\s*"error" *:.*"reason")re", "an error from the management API, such as for a wrong login"},
    OtherKind{R"re("(page_count|filtered_count|messages_ready|message_stats|consumer_tag|erlang_version)" *:)re",
              "a listing from the management API or rabbitmqctl, which lacks the rest of the topology"},
    OtherKind{R"re(\A\s*\[\s*\{[^\0]*"(vhost|name)" *:|^Listing \w+ .*\.\.\.$)re",
              "a listing from the management API or rabbitmqctl, which lacks the rest of the topology"},
    OtherKind{R"(^(# (TYPE|HELP) )?(rabbitmq|erlang)_\w+(\{| [\da-z]))", "a Prometheus scrape"},
    OtherKind{R"(^spring[.:])", "a Spring configuration, which a scenario's client takes as `spring_config`"},
    OtherKind{
        R"(^ *(listeners\.|management\.|definitions\.|load_definitions|loopback_users|default_(user|pass|vhost|q))"
        R"(|cluster_|vm_memory_|disk_free_|log\.|consumer_timeout|heartbeat)[\w.]* *=)",
        "a rabbitmq.conf, which has no topology; its `load_definitions` may name the file that has"},
    OtherKind{R"(\[\s*\{\s*rabbit\w* *,|\A\s*\[\s*rabbitmq_\w+)", "an advanced.config or a list of plugins"},
    OtherKind{R"(^services: *$)", "a Compose file; it may mount the definitions under `volumes`"},
    OtherKind{R"(^FROM \S+)", "a Dockerfile; it may copy the definitions into the image"},
    OtherKind{R"(^ *"?asyncapi"? *:)", "an AsyncAPI document"},
    OtherKind{R"(^ *(- +)?(community\.rabbitmq\.)?rabbitmq_(queue|exchange|binding|policy|vhost) *:)",
              "an Ansible playbook. Run it first"},
    OtherKind{R"(^[ {]*(- +)?"?apiVersion"? *:)",
              "a Kubernetes manifest without definitions in a ConfigMap or a Secret, and without queues, exchanges, "
              "bindings or policies of the Topology Operator",
              true},
    OtherKind{R"(^(replicaCount|extraSecrets|loadDefinition|rabbitmq|image) *:)",
              "a file of Helm values without definitions in it", true},
    OtherKind{R"(\A\s*<(!(?i:doctype)|html))", "a web page"},
    OtherKind{R"(\A#!|^ *rabbitmq(admin|ctl) )", "a shell script. Run it first"}};

}  // namespace

void refuse_other_kinds(std::string start, const std::filesystem::path& path, bool is_searched) {
  const std::string text = plain_text(std::move(start), path.string());
  // For a scenario or an export with a syntax error, the parser's message is more useful.
  static const Pattern is_our_own(
      R"re((?m)^(publishers|queues|faults) *:|\A\s*\{[^\0]*"(publishers|rabbit_version)" *:)re");
  if (is_our_own.found_in(text)) {
    return;
  }
  for (const OtherKind& kind : other_kinds) {
    if ((is_searched || !kind.is_a_wrapping) && Pattern(std::string("(?m)") + kind.sign).found_in(text)) {
      throw InputError(fmt::format("{} is neither a scenario nor RabbitMQ definitions, but {}. {}", path.string(),
                                   kind.name, how_to_export));
    }
  }
}

}  // namespace brokersim
