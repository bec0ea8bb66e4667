#include "sim/jobs/audit/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <sstream>

#include "core/queue/arguments.hpp"
#include "core/routing/exchange.hpp"

namespace brokersim::audit {
namespace {

struct Target {
  bool is_quorum = false;
  std::string release;
};

Target target_of(const Request& request) {
  Target target{false, request.release};
  for (const std::string& item : request.targets) {
    std::istringstream words(boost::to_lower_copy(item) + (item.empty() ? "," : ""));
    for (std::string word; std::getline(words >> std::ws, word, ',');) {
      word = word == "4" || word == "4.x" ? core::name_of(core::default_version) : word;
      if (word == "quorum") {
        target.is_quorum = true;
      } else if (!core::match_version(word)) {
        throw InputError("--to: expected quorum or a RabbitMQ version such as 4.2, but found '" + word + "'");
      } else if (!target.release.empty() && target.release != word) {
        throw InputError(fmt::format("--to: give one version, and not both {} and {}", target.release, word));
      } else {
        target.release = word;
      }
    }
  }
  return target;
}

bool has_other_types(const Topology& before, const Topology& after) {
  std::map<std::string, core::QueueType> types;
  for (const Topology::Queue& queue : before.queues) {
    types[qualified_name(queue.vhost, queue.declaration.queue)] =
        core::queue_type_of(stored_declaration(before, queue));
  }
  return std::any_of(after.queues.begin(), after.queues.end(), [&](const Topology::Queue& queue) {
    const auto old = types.find(qualified_name(queue.vhost, queue.declaration.queue));
    return old != types.end() && old->second != core::queue_type_of(stored_declaration(after, queue));
  });
}

bool is_a_move(const AuditedFile& before, const AuditedFile& after) {
  return series_of(before) < series_of(after) || has_other_types(before.topology, after.topology);
}

/// Whether reading the scenario would stop at a queue or a plugin.
bool would_be_refused(const AuditedFile& file) {
  const Topology& topology = file.topology;
  const auto is_refused = [&](const Topology::Queue& queue) {
    core::method::QueueDeclare declaration = stored_declaration(topology, queue);
    return !take_out_refused(declaration, {}).empty();
  };
  const auto is_delayed = [](const Topology::Exchange& each) {
    return each.declaration.type == core::delayed_exchange_type;
  };
  return std::any_of(topology.queues.begin(), topology.queues.end(), is_refused) ||
         (series_of(file) >= Series(4, 3) &&
          std::any_of(topology.exchanges.begin(), topology.exchanges.end(), is_delayed));
}

}  // namespace

Audit::Audit(const Request& request) {
  const Target target = target_of(request);
  const bool is_asked = !request.targets.empty();
  const GivenFile given(request.path);

  // A scenario that gives its imports another type or version is a move from those imports.
  std::optional<AuditedFile> imports = given.imports();
  std::optional<AuditedFile> written;
  if (imports) {
    written = given.changed(*imports, {});
  }
  if (imports && written && !is_a_move(*imports, *written)) {
    imports.reset();
  }
  const bool is_unreadable = imports && written && would_be_refused(*written);
  if (!is_asked && !imports && request.release.empty() && request.assignments.empty() && request.queues.empty()) {
    audit_plainly(given.read(""));
    return;
  }

  const bool starts_at_imports = imports && (is_unreadable || (!is_asked && request.assignments.empty()));
  AuditedFile before = starts_at_imports ? std::move(*imports) : given.read("");
  if (is_asked && !target.release.empty() && !names_its_release(before) && !starts_at_imports) {
    before = given.read(core::name_of(core::Version::v3_13));
    before.topology.notes.emplace_back("The file names no version, so the move is taken to start at RabbitMQ 3.13.");
  }
  AuditedFile after =
      starts_at_imports || !request.assignments.empty() ? given.changed(before, request.assignments) : before;
  if (!target.release.empty()) {
    after.broker.version = target.release;
    after.broker.release = Release(target.release);
  }
  if (is_asked && series_of(after) < series_of(before)) {
    throw InputError(fmt::format(
        "--to: the file is of RabbitMQ {}, which cannot be downgraded to {}. --broker-version alone judges it by "
        "the rules of an older version",
        release_of(before), release_of(after)));
  }
  const bool moves = is_asked || is_a_move(before, after);
  if (!moves && !request.queues.empty()) {
    throw InputError("--queues chooses the queues of a move, so it needs --to");
  }
  const bool is_only_a_move =
      is_asked || is_unreadable ||
      (moves && (!request.assignments.empty() || (given.is_scenario() && would_be_refused(after))));
  if (!is_only_a_move) {
    audit_plainly(given.read(request.release, request.assignments));
  }
  if (moves || is_only_a_move) {
    move_.emplace(std::move(before), std::move(after), Move::Aim{target.is_quorum, request.queues});
  }
}

void Audit::audit_plainly(AuditedFile file) {
  if (file.broker.release.version() == core::Version::v3_13) {
    file.notes.emplace_back(
        "From 4.0 on, a quorum queue that sets no delivery limit has one of 20. `--to 4.2` lists what stops an "
        "upgrade, and `--broker-version 4.2` all risks after it.");
  }
  const AuditedFile& kept = file_.emplace(std::move(file));
  risks_ = find_risks(broker_.emplace(kept.topology, kept.broker));
}

Report Audit::report() {
  const Move* move = move_ ? &*move_ : nullptr;
  return {file_ ? *file_ : move->after(), findings(), {}, move};
}

}  // namespace brokersim::audit
