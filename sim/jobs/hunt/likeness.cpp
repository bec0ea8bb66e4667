#include "sim/jobs/hunt/likeness.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>

#include "sim/scenario/presets/defaults.hpp"

namespace brokersim::hunt {
namespace {

/// Whether the key's effect shows in the routes, or the Painter follows the key itself.
bool only_names(const std::string& key) {
  static const std::set<std::string> keys{"name",       "vhost",      "queue",   "exchange", "routing_key",
                                          "connection", "must_reach", "classes", "headers",  "spring_config"};
  return keys.contains(key);
}

bool measures_load(const std::string& key) {
  static const std::set<std::string> keys{"rate", "time", "size", "count", "share", "start", "until"};
  return keys.contains(key);
}

/// Gives a magnitude such as "4^2/s" for "20/s". Within a distribution, a number without a unit is its shape, and stays
/// as it is.
std::string magnitude_of(const DocumentNode& scalar) {
  double number = 0;
  const char* end = scalar.text.data() + scalar.text.size();
  const char* unit = std::from_chars(scalar.text.data(), end, number).ptr;
  const bool is_amount = unit != end ? scalar.key != "file" : scalar.key == "count" || scalar.key == "share";
  return number > 0 && is_amount ? fmt::format("4^{}{}", std::floor(std::log2(number) / 2), unit) : scalar.text;
}

std::string without_addresses(core::Table table) {
  table.erase("x-dead-letter-routing-key");
  table.erase("dead-letter-routing-key");
  for (const char* key : {"x-dead-letter-exchange", "dead-letter-exchange"}) {
    if (table.contains(key)) {
      table[key] = {true};
    }
  }
  return core::to_string({std::move(table)});
}

std::string shovel_text(const ShovelSpec& shovel) {
  const auto end_text = [](const ShovelSpec::End& end) {
    return fmt::format("({},{},{})", end.queue.has_value(), end.is_predeclared, without_addresses(end.queue_arguments));
  };
  return fmt::format("shovel({},{},{},{},{},{},{},{},{},{})", name_of(shovel.ack_mode), shovel.prefetch,
                     shovel.reconnect_delay, shovel.delete_after.value_or(-2), shovel.node, shovel.start,
                     core::to_string({shovel.consumer_arguments}), core::to_string({shovel.publish_properties}),
                     end_text(shovel.source), end_text(shovel.destination));
}

}  // namespace

/// Writes a slice down, with a number in place of each name.
class Likeness::Painter {
 public:
  Painter(const Likeness& likeness, const Slice& slice, bool is_rough)
      : likeness_(likeness), system_(likeness.system_), slice_(slice), is_rough_(is_rough) {}

  std::string paint(const std::set<Account>& marked) {
    std::string text;
    for (const std::size_t publisher : slice_.publishers) {
      text += publisher_text(publisher);
    }
    for (const Account account : met_) {
      text += queue_text(account) + (marked.contains(account) ? "marked\n" : "\n");
    }
    return text;
  }

 private:
  std::size_t number_of(std::string_view what, const std::string& name) {
    return numbers_.try_emplace({what, name}, numbers_.size()).first->second;
  }

  std::size_t number_of(Account account) {
    const auto [place, is_new] = queue_numbers_.try_emplace(account, met_.size() + 1);
    if (is_new) {
      met_.push_back(account);
    }
    return place->second;
  }

  [[nodiscard]] std::string expected_of(const std::string& list, const std::string& name) const {
    const auto found = likeness_.expected_.find({list, name});
    return found != likeness_.expected_.end() ? found->second : "";
  }

  std::string text_of(const DocumentNode& node, bool is_load = false) {
    if (node.key == "downstream" && likeness_.downstreams_.contains(node.text)) {
      const std::size_t number = number_of("downstream", node.text);
      return std::to_string(number) + text_of(*likeness_.downstreams_.at(node.text)) +
             expected_of("downstreams", node.text);
    }
    if (node.items.empty()) {
      return is_load && is_rough_ ? magnitude_of(node) : node.text;
    }
    std::vector<std::string> items;
    for (const DocumentNode& item : node.items) {
      if (const DocumentNode* delay = item.key == "headers" ? item.find("x-delay") : nullptr) {
        items.push_back("x-delay:" + delay->text);
      } else if (!only_names(item.key)) {
        items.push_back(item.key + ":" + text_of(item, is_load || measures_load(item.key)));
      }
    }
    if (node.kind == DocumentNode::Kind::map) {
      std::sort(items.begin(), items.end());
    }
    return fmt::format("{{{}}}", fmt::join(items, ","));
  }

  std::string client_text(const ClientSpec& client, const std::string& list) {
    const ClientSpec& owner = system_.owner_of_connection(client);
    std::string text = text_of(*likeness_.clients_.at(client.name)) + expected_of(list, client.name);
    text += fmt::format(" on {}", number_of("connection", owner.name));
    return &owner == &client ? text : text + text_of(*likeness_.clients_.at(owner.name));
  }

  /// Empty if the client has nothing of its own for this class.
  std::string class_text(const ClientSpec& client, const std::string& name) {
    const DocumentNode* classes = likeness_.clients_.at(client.name)->find("classes");
    for (std::size_t index = 0; classes != nullptr && index < classes->items.size(); ++index) {
      if (classes->items[index].text_of("name") == name) {
        return text_of(classes->items[index]);
      }
    }
    return "";
  }

  [[nodiscard]] std::string exchange_text(const std::string& vhost, const std::string& name) const {
    const core::Exchange* exchange = system_.find_exchange(vhost, name);
    if (exchange == nullptr) {
      return "missing ";
    }
    const core::method::ExchangeDeclare& declared = exchange->declaration();
    return fmt::format("exchange({},{},{}) ", declared.durable, declared.auto_delete, declared.internal);
  }

  /// Empty if the route concerns only what lies outside the focus.
  std::string route_text(const PublisherSpec& publisher, const Reach::Route& route) {
    if (route.from != unrouted && !slice_.focus.contains(route.from)) {
      return "";
    }
    const MessageClass& message = publisher.classes[route.message_class];
    std::string targets;
    for (const Reach::Target& target : route.targets) {
      if (!slice_.focus.contains(target.account)) {
        continue;
      }
      for (const std::string& name : target.exchanges) {
        targets += exchange_text(route.vhost, name);
      }
      const std::string& queue = system_.queue(target.account).name();
      targets += fmt::format("to {}({},{}) ", number_of(target.account), target.is_spare,
                             std::count(message.must_reach.begin(), message.must_reach.end(), queue));
      for (const std::size_t consumer : system_.consumers_of(target.account)) {
        const ConsumerSpec& spec = system_.scenario().consumers[consumer];
        targets += (spec.shovel ? "" : class_text(spec, message.name)) + ";";
      }
    }
    if (targets.empty() && !route.targets.empty()) {
      return "";
    }
    return fmt::format("from {} by {} {}{}\n", route.from == unrouted ? 0 : number_of(route.from),
                       static_cast<int>(route.kind), exchange_text(route.vhost, route.exchange), targets);
  }

  [[nodiscard]] std::string backlog_text(const PublisherSpec& backlog) const {
    return is_rough_ ? "backlog"
                     : fmt::format("backlog({},{})", backlog.count.value_or(0), backlog.classes.front().size.center);
  }

  std::string publisher_text(std::size_t place) {
    const PublisherSpec& publisher = system_.scenario().publishers[place];
    std::string text = (publisher.backlog_of ? backlog_text(publisher) : client_text(publisher, "publishers")) +
                       fmt::format(" of {}\n", publisher.classes.size());
    std::optional<std::size_t> latest_class;
    for (const Reach::Route& route : system_.reach(place).routes) {
      const std::string step = route_text(publisher, route);
      if (!step.empty() && std::exchange(latest_class, route.message_class) != route.message_class) {
        text +=
            publisher.backlog_of ? "" : "class " + class_text(publisher, publisher.classes[route.message_class].name);
      }
      text += step;
    }
    return text;
  }

  std::string queue_text(Account account) {
    const core::Queue& queue = system_.queue(account);
    const core::method::QueueDeclare& declared = queue.declaration();
    std::string text =
        fmt::format("queue({},{},{},{},{}){}{}{}", static_cast<int>(queue.type()), static_cast<int>(queue.storage()),
                    queue.node(), declared.durable, declared.auto_delete, without_addresses(declared.arguments),
                    without_addresses(queue.policy()), expected_of("queues", system_.name_of(account)));
    for (const std::size_t place : system_.consumers_of(account)) {
      const ConsumerSpec& consumer = system_.scenario().consumers[place];
      if (consumer.shovel) {
        text += shovel_text(*consumer.shovel) + expected_of("consumers", consumer.name);
        continue;
      }
      // Handler functions cannot be compared, so a consumer that has one is unlike any other.
      text += client_text(consumer, "consumers") + (consumer.handler.function ? consumer.name : "");
    }
    // What happens to a consumer's other queues can stop it.
    std::multiset<std::string> siblings;
    for (const Account sibling : system_.siblings_of(account)) {
      const core::Queue& other = system_.queue(sibling);
      siblings.insert(
          fmt::format("({},{},{})", static_cast<int>(other.type()), other.node(), other.declaration().durable));
    }
    text += fmt::format("with{}", fmt::join(siblings, ""));
    return text;
  }

  const Likeness& likeness_;
  const System& system_;
  const Slice& slice_;
  bool is_rough_;
  std::map<std::pair<std::string_view, std::string>, std::size_t> numbers_;
  std::map<Account, std::size_t> queue_numbers_;
  std::vector<Account> met_;
};

Likeness::Likeness(const System& system, const Source& source) : system_(system) {
  std::vector<std::string> notes;
  document_ = with_client_defaults(source, notes);
  for (const std::string_view key : {"publishers", "consumers", "downstreams"}) {
    const DocumentNode* list = document_.find(key);
    for (std::size_t index = 0; list != nullptr && index < list->items.size(); ++index) {
      (key == "downstreams" ? downstreams_ : clients_)[list->items[index].text_of("name")] = &list->items[index];
    }
  }
  for (const Expectation& each : *system.scenario().expectations) {
    if (const Path& path = each.path; path.size() > 2) {
      expected_[{path[0], path[1]}] +=
          fmt::format("expect {} {} {} {};", to_string(Path(path.begin() + 2, path.end())),
                      each.value ? each.value->text : "", each.min.value_or(-1), each.max.value_or(-1));
    }
  }
}

Likeness::Portrait Likeness::of(const Slice& slice, const std::set<Account>& marked) const {
  const Scenario& scenario = system_.scenario();
  double messages = 0;
  for (const std::size_t place : slice.publishers) {
    const PublisherSpec& publisher = scenario.publishers[place];
    messages += publisher.rate ? publisher.rate->mean_per_second(publisher.count.value_or(0)) : 0;
  }
  double seconds = 0;
  for (const Account account : slice.focus) {
    for (const std::size_t consumer : system_.consumers_of(account)) {
      seconds += to_seconds(scenario.consumers[consumer].handler.time.center);
    }
  }
  return {Painter(*this, slice, false).paint(marked),
          Painter(*this, slice, true).paint(marked),
          {messages * seconds, messages}};
}

}  // namespace brokersim::hunt
