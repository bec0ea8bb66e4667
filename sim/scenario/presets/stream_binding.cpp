#include "sim/scenario/presets/stream_binding.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/scenario/presets/spring_values.hpp"

namespace brokersim::spring {
namespace {

constexpr std::int64_t most_partitions = 1000;

/// The binder of a binding that names none. Spring takes the only one on the class path, which the file can only hint
/// at.
std::string default_binder(const Environment& application) {
  if (const auto named = application.resolved("spring.cloud.stream.default-binder")) {
    return named->value;
  }
  for (const auto& [rest, property] : application.below("spring.cloud.stream.binders")) {
    std::string name = rest.substr(0, rest.find('.'));
    const auto is_candidate = application.resolved("spring.cloud.stream.binders." + name + ".default-candidate");
    if (!is_candidate || flag_of(*is_candidate)) {
      return name;
    }
  }
  return application.below("spring.cloud.stream.rabbit").empty() &&
                 !application.below("spring.cloud.stream.kafka").empty()
             ? "kafka"
             : "rabbit";
}

std::vector<std::int64_t> partitions_named(const std::string& base, const std::vector<std::string>& queues) {
  std::vector<std::int64_t> partitions;
  for (const std::string& queue : queues) {
    const std::string index = queue.starts_with(base + "-") ? queue.substr(base.size() + 1) : "";
    if (!index.empty() && index.size() < 4 && index.find_first_not_of("0123456789") == std::string::npos) {
      partitions.push_back(std::stoi(index));
    }
  }
  return partitions;
}

}  // namespace

StreamBinding::StreamBinding(const Environment& application, std::string name, bool is_input, Property origin)
    : application_(&application), name_(std::move(name)), is_input_(is_input), origin_(std::move(origin)) {
  const auto named = general("binder");
  const std::string binder = named ? named->value : default_binder(application);
  const std::string section = fmt::format("{}binders.{}.", stream_prefix, binder);
  const auto type = application.resolved(section + "type");
  const auto inherits = application.resolved(section + "inherit-environment");
  is_on_rabbit_ = (type ? type->value : binder) == "rabbit";
  if (!application.below(section + "environment").empty()) {
    binder_ = std::make_shared<const Environment>(
        application.within(section + "environment", !inherits || flag_of(*inherits)));
  }
}

std::vector<std::string> StreamBinding::sections(bool is_rabbits) const {
  const std::string root = std::string(stream_prefix) + (is_rabbits ? "rabbit." : "");
  return {root + "bindings." + name_, root + "default"};
}

std::optional<Property> StreamBinding::first_of(bool is_rabbits, const std::string& key, bool may_be_empty) const {
  const Environment& environment = is_rabbits ? this->environment() : *application_;
  for (const std::string& section : sections(is_rabbits)) {
    if (const Property* found = environment.find(fmt::format("{}.{}", section, key))) {
      Property property{found->name, environment.value_of(*found), found->where};
      return may_be_empty || !property.value.empty() ? std::optional(property) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<Property> StreamBinding::general(const std::string& key) const { return first_of(false, key, false); }

std::optional<Property> StreamBinding::common(const std::string& key) const { return general(role() + "." + key); }

std::optional<Property> StreamBinding::rabbit(const std::string& key, bool may_be_empty) const {
  return first_of(true, role() + "." + key, may_be_empty);
}

bool StreamBinding::rabbit_flag(const std::string& key, bool otherwise) const {
  const auto given = rabbit(key);
  return given ? flag_of(*given) : otherwise;
}

std::string StreamBinding::rabbit_text(const std::string& key, const std::string& otherwise) const {
  const auto given = rabbit(key, true);
  return given ? given->value : otherwise;
}

std::map<std::string, Property> StreamBinding::entries(const std::string& key, bool is_rabbits) const {
  const Environment& environment = is_rabbits ? this->environment() : *application_;
  const auto parts_in = [](const std::string& name) { return std::count(name.begin(), name.end(), '.') + 1; };
  std::map<std::string, Property> found;
  for (const std::string& section : sections(is_rabbits)) {
    for (const auto& [rest, property] : environment.below(fmt::format("{}.{}.{}", section, role(), key))) {
      const auto first = static_cast<std::size_t>(parts_in(canonical(property->name)) - parts_in(rest));
      found.try_emplace(name_from(property->name, first),
                        Property{property->name, environment.value_of(*property), property->where});
    }
  }
  return found;
}

std::vector<std::string> StreamBinding::destinations() const {
  const auto given = general("destination");
  return !given ? std::vector{name_} : is_input_ ? split_list(given->value) : std::vector{given->value};
}

std::string StreamBinding::exchange_for(const std::string& destination) const {
  return rabbit_text("prefix") + destination;
}

std::string StreamBinding::dead_letter_exchange() const {
  return rabbit_text("dead-letter-exchange", rabbit_text("prefix") + "DLX");
}

std::optional<std::int64_t> StreamBinding::partition_count() const {
  if (is_input_ || !(common("partition-key-expression") || common("partition-key-extractor-name") ||
                     common("partition-key-extractor-class"))) {
    return std::nullopt;
  }
  const auto count = common("partition-count");
  return count ? integer_of(*count, 1, most_partitions) : 1;
}

std::vector<std::int64_t> StreamBinding::partitions_read() const {
  std::vector<std::int64_t> partitions;
  for (const char* key : {"instance-index-list", "instance-index"}) {
    const auto own = common(key);
    if (const auto given = own ? own : application_->resolved(std::string(stream_prefix) + key)) {
      for (const std::string& index : split_list(given->value)) {
        partitions.push_back(integer_of({given->name, index, given->where}, 0, most_partitions));
      }
      return partitions;
    }
  }
  const auto variable = application_->resolved("INSTANCE_INDEX");
  return {variable ? integer_of(*variable, 0, most_partitions) : 0};
}

std::vector<StreamBinding::Queue> StreamBinding::queues(const std::vector<std::string>& wanted) const {
  const auto groups = is_input_ ? general("group") : common("required-groups");
  const auto is_partitioned = is_input_ && groups ? common("partitioned") : std::nullopt;
  const bool has_own_name = rabbit_flag("queue-name-group-only");
  std::vector<Queue> found;
  for (const std::string& destination : destinations()) {
    const auto add = [&](const std::string& group, const std::string& suffix) {
      // An output puts the prefix only before the name of its exchange.
      const std::string base = !has_own_name ? exchange_for(destination) + "." + suffix
                               : is_input_   ? rabbit_text("prefix") + suffix
                                             : suffix;
      std::vector<std::int64_t> partitions;
      if (is_partitioned && flag_of(*is_partitioned)) {
        partitions = partitions_named(base, wanted);
        partitions = partitions.empty() ? partitions_read() : partitions;
      }
      for (std::int64_t index = 0; index < partition_count().value_or(0); ++index) {
        partitions.push_back(index);
      }
      for (const std::int64_t partition : partitions) {
        found.push_back({destination, group, partition, base});
      }
      if (partitions.empty()) {
        found.push_back({destination, group, std::nullopt, base});
      }
    };
    if (is_input_) {
      add(groups ? groups->value : "", groups ? groups->value : "anonymous");
    } else if (groups) {
      for (const std::string& group : split_list(groups->value)) {
        add(group, group);
      }
    }
  }
  return found;
}

std::vector<StreamBinding::Queue> StreamBinding::queues_for(const DocumentNode& client) const {
  const std::vector<std::string> own = is_input_ ? names_at(client, "queue") : std::vector<std::string>{};
  std::vector<Queue> used = queues(own);
  const auto is_other = [&](const Queue& queue) {
    return !own.empty() && std::find(own.begin(), own.end(), queue.name()) == own.end();
  };
  if (used.size() == 1 && is_other(used.front())) {
    used.front().base = own.front();
    used.front().partition.reset();
  }
  std::erase_if(used, is_other);
  return used;
}

DocumentNode list_of(const std::vector<StreamBinding::Queue>& queues, const Location& where) {
  DocumentNode list{.kind = DocumentNode::Kind::list};
  for (const StreamBinding::Queue& queue : queues) {
    list.items.push_back({.kind = DocumentNode::Kind::scalar, .text = queue.name(), .where = where});
  }
  return list;
}

std::vector<std::string> names_at(const DocumentNode& client, std::string_view key) {
  const DocumentNode* given = client.find(key);
  if (given == nullptr || given->items.empty()) {
    return given != nullptr ? std::vector{given->text} : std::vector<std::string>{};
  }
  std::vector<std::string> names;
  names.reserve(given->items.size());
  for (const DocumentNode& item : given->items) {
    names.push_back(item.text);
  }
  return names;
}

}  // namespace brokersim::spring
