#include "sim/results/remedies/edit.hpp"

#include <fmt/format.h>

#include "sim/scenario/queue_refusals.hpp"

namespace brokersim::remedies {
namespace {

std::string pattern_for(const std::string& name) {
  std::string pattern = "^";
  for (const char letter : name) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(letter) != std::string_view::npos) {
      pattern += '\\';
    }
    pattern += letter;
  }
  return pattern + "$";
}

void note_key(std::vector<std::string>& words, const std::string& key, const Json& value) {
  if (std::string word = value.is_null() ? "no " + key : key + ": " + shown(value);
      std::ranges::find(words, word) == words.end()) {
    words.push_back(std::move(word));
  }
}

}  // namespace

Edit::Edit(Draft& draft, const core::Queue& queue)
    : draft_(draft),
      vhost_(queue.vhost().name()),
      name_(queue.name()),
      type_(queue.type()),
      arguments_(queue.declaration().arguments) {
  const auto is_its_declaration = [&](const Topology::Queue& written) {
    return std::ranges::includes(arguments_, written.declaration.arguments);
  };
  const Topology::Queue* written = draft.find_queue(vhost_, name_);
  if (written != nullptr) {
    home_ = {"queues", draft.name_in_path(vhost_, name_)};
  }
  for (std::size_t step = 0; step < draft.changes().size(); ++step) {
    const ChangeSpec& change = draft.changes()[step];
    if (change.kind == ChangeSpec::Kind::declare_queue && change.name == name_ && change.vhost == vhost_ &&
        is_its_declaration(change.queue) && (written == nullptr || queue.id() >= draft.topology().queues.size())) {
      home_ = {"changes", std::to_string(step), "declare_queue"};
    }
  }
  for (const ShovelSpec& shovel : draft.topology().shovels) {
    if (written != nullptr && written->where.source == shovel.where.source && written->is_imported &&
        (shovel.source.queue == name_ || shovel.destination.queue == name_)) {
      declaration_ = draft.addition(
          "queues", vhost_, {{"name", name_}, {"arguments", brokersim::json_of({written->declaration.arguments})}});
    }
  }
  find_policies();
}

Edit::Edit(Draft& draft, const std::string& vhost, const core::method::ExchangeDeclare& exchange)
    : draft_(draft), vhost_(vhost), name_(exchange.exchange), arguments_(exchange.arguments) {
  if (draft.find_exchange(vhost_, name_) != nullptr) {
    home_ = {"exchanges", draft.name_in_path(vhost_, name_)};
  }
  find_policies();
}

Edit::Edit(Draft& draft, std::string vhost, std::string new_queue)
    : draft_(draft), vhost_(std::move(vhost)), name_(std::move(new_queue)), type_(core::QueueType::quorum) {
  find_policies();
}

void Edit::find_policies() {
  for (const Topology::Policy& policy : draft_.topology().policies) {
    if (policy.vhost == vhost_ && policy.declaration.pattern.found_in(name_)) {
      matching_.set(policy.declaration);
    }
  }
  winner_ = matching_.winner(target(), false);
  if (const core::Policy* imposed = matching_.winner(target(), true)) {
    imposed_ = {imposed, {"parameters", draft_.name_in_path(vhost_, imposed->name), "value", "definition"}};
  }
  for (std::size_t step = 0; step < draft_.changes().size(); ++step) {
    const ChangeSpec& change = draft_.changes()[step];
    const core::Policy& policy = change.policy.declaration;
    if (change.kind == ChangeSpec::Kind::set_policy && change.vhost == vhost_ && policy.aims_at(target())) {
      planned_.push_back({&policy, {"changes", std::to_string(step), "set_policy", "definition"}});
    }
  }
}

core::PolicyTarget Edit::target() const {
  return {name_, type_, type_ != core::QueueType::classic || draft_.limits().classic_queues_take_leader_locator};
}

std::string Edit::title() const {
  return fmt::format("{} '{}'", type_ ? "queue" : "exchange", qualified_name(vhost_, name_));
}

const core::Table& Edit::policy() const {
  static const core::Table none;
  return winner_ != nullptr ? winner_->definition : none;
}

bool Edit::is_aimed_at_with(const std::string& key) const {
  return policy().contains(key) || std::ranges::any_of(matching_.all(), [&](const core::Policy& other) {
           return !other.is_operator_policy && other.aims_at(target()) && other.unsupported_key(target()) != nullptr &&
                  other.definition.contains(key);
         });
}

template <typename IsWrong>
void Edit::correct(const std::string& key, const Json& value, IsWrong is_wrong) {
  if (const core::Value* argument = core::find(arguments_, argument_for(key));
      argument != nullptr && is_wrong(argument)) {
    declare({"arguments", argument_for(key)}, value);
  }
  if (is_wrong(core::find(policy(), key))) {
    write_policy(own_policy(), key, value);
  }
  for (const Layer& layer : planned_) {
    if (is_wrong(core::find(layer.policy->definition, key))) {
      write_policy(layer.path, key, value);
    }
  }
  if (imposed_ && imposed_->policy->definition.contains(key) &&
      is_wrong(core::find(imposed_->policy->definition, key))) {
    write_policy(imposed_->path, key, value);
  }
}

Edit& Edit::put(const std::string& key, const core::Value& value) {
  const auto differs = [&](const core::Value* given) { return given == nullptr || !(*given == value); };
  const bool policy_wins = key == "overflow" && type_ == core::QueueType::quorum;
  const auto argument = arguments_.find(argument_for(key));
  if (argument != arguments_.end() && !policy_wins) {
    return differs(&argument->second) ? declare({"arguments", argument->first}, brokersim::json_of(value)) : *this;
  }
  const bool argument_suffices = argument != arguments_.end() && !differs(&argument->second);
  if (argument != arguments_.end()) {
    arguments_.erase(argument);
  }
  correct(key, brokersim::json_of(value),
          [&](const core::Value* given) { return given == nullptr ? !argument_suffices : differs(given); });
  return *this;
}

Edit& Edit::raise(const std::string& key, std::int64_t limit) {
  const std::size_t before = setting_.assignments.size();
  correct(key, limit, [&](const core::Value* given) {
    const std::int64_t* number = given != nullptr ? given->as<std::int64_t>() : nullptr;
    return number != nullptr && *number < limit;
  });
  // Only this limit has a default.
  return key == "delivery-limit" && setting_.assignments.size() == before ? put(key, {limit}) : *this;
}

Edit& Edit::remove(const std::string& key) {
  // The broker refuses a policy without keys, and this one changes nothing.
  if (policy().contains(key) && ++removed_ == policy().size()) {
    const auto overflow = core::find_as<std::string>(arguments_, "x-overflow").value_or("drop-head");
    after({own_policy() + Path{"overflow"}, overflow});
  }
  correct(key, nullptr, [](const core::Value* given) { return given != nullptr; });
  return *this;
}

Edit& Edit::declare(const Path& keys, const Json& value) {
  if (home_.empty()) {
    draft_.advise(fmt::format("whoever declares {} must give it {}", title(),
                              value.is_null() ? "no " + keys.back() : keys.back() + ": " + shown(value)));
    return *this;
  }
  if (declaration_) {
    after(*std::exchange(declaration_, std::nullopt));
  }
  setting_.needs_new_queue |= home_.front() != "changes";
  note_key(declared_, keys.back(), value);
  return after({home_ + keys, value});
}

Edit& Edit::make_quorum(const core::Queue& queue) {
  if (type_ == core::QueueType::quorum) {
    return *this;
  }
  core::method::QueueDeclare declaration = queue.declaration();
  declaration.arguments["x-queue-type"] = {"quorum"};
  for (const QueueRefusal& refusal : take_out_refused(declaration, draft_.limits())) {
    if (refusal.cause == "auto-delete") {
      declare({"auto_delete"}, false);
    } else if (refusal.cause == "non-durable") {
      declare({"durable"}, true);
    } else if (arguments_.erase(refusal.cause) > 0) {
      declare({"arguments", refusal.cause}, nullptr);
    }
  }
  type_ = core::QueueType::quorum;
  if (queue.settings().overflow == core::Overflow::reject_publish_dlx && !queue.settings().dead_letters) {
    put("overflow", {"reject-publish"});
  }
  if (winner_ != nullptr && matching_.winner(target(), false) != winner_) {
    core::Policy rest = *winner_;
    const Path definition = own_policy();
    while (const std::string* unsupported = rest.unsupported_key(target())) {
      const std::string key = *unsupported;
      write_policy(definition, key, nullptr);
      rest.definition.erase(key);
    }
    if (rest.definition.empty()) {
      after({definition + Path{"queue-leader-locator"}, "client-local"});
    }
  }
  return declare({"arguments", "x-queue-type"}, "quorum");
}

Edit& Edit::shield(const core::Table& definition) {
  add_policy(definition);
  return *this;
}

Edit& Edit::after(Assignment assignment) {
  setting_.assignments.push_back(std::move(assignment));
  return *this;
}

void Edit::write_policy(const Path& definition, const std::string& key, const Json& value) {
  note_key(by_policy_, key, value);
  after({definition + Path{key}, value});
}

Path Edit::own_policy() {
  if (own_policy_.empty()) {
    // A new policy would also hide those that the plan sets later.
    const bool edits_in_place =
        winner_ != nullptr &&
        (!planned_.empty() || (winner_->pattern.source() == pattern_for(name_) && winner_->aims_at(target()) &&
                               winner_->scope != core::PolicyScope::all));
    own_policy_ = edits_in_place ? Path{"policies", draft_.name_in_path(vhost_, winner_->name), "definition"}
                                 : add_policy(policy());
  }
  return own_policy_;
}

// Only one policy applies to an object, so the new one needs the higher priority and the keys of the one that it hides.
Path Edit::add_policy(core::Table definition) {
  // Mirroring means nothing to an exchange, and one more policy with it would be one more in the way of an upgrade.
  std::erase_if(definition, [&](const auto& entry) { return !type_ && entry.first.starts_with("ha-"); });
  std::int64_t priority = 0;
  for (const core::Policy& policy : matching_.all()) {
    priority = policy.is_operator_policy ? priority : std::max(priority, policy.priority + 1);
  }
  for (const Layer& layer : planned_) {
    priority = std::min(priority, layer.policy->priority - 1);
  }
  std::string name = (type_ ? "brokersim-" : "brokersim-exchange-") + name_;
  while (std::ranges::any_of(draft_.topology().policies, [&](const Topology::Policy& other) {
    return other.vhost == vhost_ && other.declaration.name == name;
  })) {
    name += "-2";
  }
  after(draft_.addition("policies", vhost_,
                        {{"name", name},
                         {"pattern", pattern_for(name_)},
                         {"apply-to", type_ ? "queues" : "exchanges"},
                         {"priority", priority},
                         {"definition", definition.empty() ? Json::object() : brokersim::json_of({definition})}}));
  return {"policies", qualified_name(vhost_, name), "definition"};
}

void Edit::finish(const std::string& text, bool parks) {
  std::vector<std::string> parts;
  if (!declared_.empty()) {
    parts.push_back(fmt::format("{} on {}", fmt::join(declared_, ", "), title()));
  }
  if (!by_policy_.empty()) {
    const Path& path = setting_.assignments.back().path;
    const std::string place = path.front() == "parameters" ? "operator policy '" + path[1] + "'"
                              : path.front() == "changes" && path[2] == "set_policy"
                                  ? "the policy of changes[" + path[1] + "]"
                                  : "a policy";
    parts.push_back(fmt::format("{} in {} for {}", fmt::join(by_policy_, ", "), place, parts.empty() ? title() : "it"));
  }
  if (!parts.empty() || (!text.empty() && home_.empty() && arguments_.empty())) {
    setting_.text = text.empty() ? fmt::format("{}", fmt::join(parts, ", and ")) : text;
    setting_.parks = parks;
    draft_.add(std::move(setting_));
  }
}

}  // namespace brokersim::remedies
