#include "sim/scenario/traffic/expansion.hpp"

#include <fmt/format.h>

#include "sim/scenario/assignment.hpp"
#include "sim/scenario/entry_builder.hpp"
#include "sim/scenario/traffic/load.hpp"

namespace brokersim::traffic {
namespace {

bool is_removed(const DocumentNode& entry) {
  const DocumentNode* remove = entry.find("remove");
  return remove != nullptr && read_flag(*remove);
}

void erase_key(DocumentNode& mapping, const std::string& key) {
  std::erase_if(mapping.items, [&](const DocumentNode& item) { return item.key == key; });
}

/// Sections are changed key by key, other values as a whole, and null takes an imported value away.
void overlay(DocumentNode& base, const DocumentNode& changes) {
  base.where = changes.where;
  for (const DocumentNode& change : changes.items) {
    DocumentNode* imported = base.find(change.key);
    if (imported == nullptr) {
      base.items.push_back(change);
    } else if (change.kind == DocumentNode::Kind::null) {
      erase_key(base, change.key);
    } else if (imported->kind == DocumentNode::Kind::map && change.kind == DocumentNode::Kind::map &&
               change.key != "headers") {
      overlay(*imported, change);
    } else {
      *imported = change;
    }
  }
}

/// What a client library does is better known than what is assumed of any client.
void leave_to_preset(DocumentNode& node) {
  static const std::set<std::string> keys{"persistent", "strategy", "window",    "max_attempts",
                                          "prefetch",   "ack",      "on_failure"};
  std::ranges::for_each(node.items, leave_to_preset);
  std::erase_if(node.items, [](const DocumentNode& item) {
    return (keys.contains(item.key) && evidence_at(item.where) == Evidence::assumed) ||
           (item.kind == DocumentNode::Kind::map && item.items.empty());
  });
}

void scale_rate(DocumentNode& rate, double scale) {
  if (rate.kind == DocumentNode::Kind::scalar) {
    // A ramp may begin or end at rest.
    const bool is_rest = rate.text.starts_with('0') && rate.text.find_first_of("123456789") == std::string::npos;
    rate.text = is_rest ? rate.text : rate_text(read_rate(rate) * scale);
  }
  for (DocumentNode& part : rate.items) {
    if (part.key == "burst" || part.key == "at" || part.key == "file") {
      throw part.error("traffic.scale multiplies steady rates and ramps, but not `" + part.key + "`");
    }
    if (part.key != "over") {
      scale_rate(part, scale);
    }
  }
}

class Expander {
 public:
  Expander(const Source& source, const Load& load) : load_(load), parts_(source.parts()), notes_(load.notes) {
    read_keys(*parts_.document.find("traffic"), keys_of(spec_));
    origin_.premises = load.premises;
  }

  Expansion run() {
    erase_key(parts_.document, "traffic");
    add_backlogs();
    add_clients("publishers");
    add_clients("consumers");
    const DocumentNode* network = parts_.document.find("network");
    if (load_.rtt && (network == nullptr || network->find("rtt") == nullptr)) {
      put(parts_.document, "network.rtt", time_text(*load_.rtt), Evidence::assumed);
      parts_.document.find("network")->kind = DocumentNode::Kind::map;
      origin_.premises.push_back("that network.rtt is " + time_text(*load_.rtt));
    }
    return {Source(std::move(parts_)), std::move(origin_), std::move(notes_)};
  }

 private:
  void add_backlogs() {
    const DocumentNode* backlogs = load_.entries().find("queues");
    std::vector<DocumentNode>& queues = list_of(parts_.document, "queues");
    for (std::size_t index = 0; backlogs != nullptr && index < backlogs->items.size(); ++index) {
      DocumentNode imported = backlogs->items[index];
      const auto written =
          std::ranges::find_if(queues, [&](const DocumentNode& entry) { return names_queue(entry, imported); });
      if (written == queues.end()) {
        queues.push_back(std::move(imported));
        continue;
      }
      // A count alone keeps the measured size.
      if (DocumentNode* own = written->find("backlog"); own != nullptr && own->kind == DocumentNode::Kind::scalar) {
        *own = {.kind = DocumentNode::Kind::map, .key = "backlog", .items = {*own}, .where = own->where};
        own->items.front().key = "messages";
      }
      overlay(imported, *written);
      *written = std::move(imported);
    }
  }

  /// `imported` is an entry of the load, with a `queue` or the `name` of one.
  [[nodiscard]] bool names_queue(const DocumentNode& entry, const DocumentNode& imported) const {
    return entry.text_of("name") == imported.text_of("queue", imported.text_of("name")) &&
           entry.text_of("vhost", load_.default_vhost) == imported.text_of("vhost");
  }

  /// A placeholder gives way to a consumer that the scenario describes.
  [[nodiscard]] bool is_needless(const DocumentNode& consumer, const std::vector<DocumentNode>& written) const {
    const auto takes_its_place = [&](const DocumentNode& other) {
      const DocumentNode* queue = other.find("queue");
      const std::vector<std::string> queues =
          queue != nullptr ? formats::names("").parse(*queue) : std::vector<std::string>{};
      return std::ranges::find(queues, consumer.text_of("queue")) != queues.end() &&
             !stands_for(other, consumer, *load_.entries().find("consumers")) &&
             other.text_of("vhost", load_.default_vhost) == consumer.text_of("vhost");
    };
    return load_.is_placeholder && std::ranges::any_of(written, takes_its_place);
  }

  [[nodiscard]] bool has_lost_its_queue(const DocumentNode& consumer) const {
    return std::ranges::any_of(parts_.document.find("queues")->items, [&](const DocumentNode& queue) {
      return queue.find("remove") != nullptr && is_removed(queue) && names_queue(queue, consumer);
    });
  }

  void add_clients(const std::string& list) {
    const DocumentNode& imports = *load_.entries().find(list);
    const std::vector<DocumentNode> written = std::exchange(list_of(parts_.document, list), {});
    const bool are_consumers = list == "consumers";
    std::vector<bool> is_used(written.size());
    std::vector<DocumentNode> clients;
    for (const DocumentNode& imported : imports.items) {
      DocumentNode client = imported;
      bool is_changed = false;
      for (std::size_t place = 0; place < written.size(); ++place) {
        if (stands_for(written[place], imported, imports)) {
          if (std::exchange(is_changed, true)) {
            throw written[place].error(fmt::format("'{}' is in {} twice", imported.text_of("name"), list));
          }
          is_used[place] = true;
          change(client, written[place]);
        }
      }
      if (!is_removed(client) && !(are_consumers && (has_lost_its_queue(client) || is_needless(imported, written)))) {
        finish(client, list);
        clients.push_back(std::move(client));
      }
    }
    for (std::size_t place = 0; place < written.size(); ++place) {
      if (!is_used[place]) {
        check_stands_alone(written[place], imports);
        clients.push_back(written[place]);
      }
    }
    if (!are_consumers && spec_.scale != 1 && std::ranges::find(is_used, false) != is_used.end()) {
      notes_.emplace_back(
          "traffic.scale multiplies only the imported publishers, and not those that the scenario adds.");
    }
    list_of(parts_.document, list) = std::move(clients);
  }

  static void change(DocumentNode& client, DocumentNode changes) {
    if (changes.find("client") != nullptr) {
      leave_to_preset(client);
    }
    // The assumed window belongs to the assumed strategy.
    if (const DocumentNode* confirm = changes.find("confirm");
        confirm != nullptr && confirm->find("strategy") != nullptr && client.find("confirm") != nullptr) {
      erase_key(*client.find("confirm"), "window");
    }
    // The entry may have the name with its vhost.
    erase_key(changes, "name");
    overlay(client, changes);
  }

  void finish(DocumentNode& client, const std::string& list) {
    erase_key(client, "remove");
    const std::string name = client.text_of("name");
    if (list == "consumers") {
      origin_.consumers.insert(name);
    }
    if (DocumentNode* rate = client.find("rate"); rate != nullptr && spec_.scale != 1) {
      scale_rate(*rate, spec_.scale);
    }
    collect_guesses(client, {list, name});
  }

  void collect_guesses(const DocumentNode& node, const Guess& above) {
    for (const DocumentNode& item : node.items) {
      const Guess guess{above.list, above.client, above.key.empty() ? item.key : above.key + "." + item.key, item.text};
      const bool has_function = guess.key == "handler.time" && parts_.handlers.contains(guess.client);
      if (evidence_at(item.where) == Evidence::assumed && !has_function) {
        origin_.guesses.push_back(guess);
      }
      collect_guesses(item, guess);
    }
  }

  /// An entry that says too little to be a client of its own was meant to change an imported one.
  static void check_stands_alone(const DocumentNode& entry, const DocumentNode& imports) {
    const bool is_whole =
        std::ranges::any_of(std::array{"queue", "exchange", "routing_key", "classes", "spring_config"},
                            [&](const char* key) { return entry.find(key) != nullptr; });
    if ((is_whole && entry.find("remove") == nullptr) || entry.find("name") == nullptr) {
      return;
    }
    std::vector<std::string> names;
    names.reserve(imports.items.size());
    for (const DocumentNode& item : imports.items) {
      names.push_back(item.text_of("name"));
    }
    const std::string name = entry.text_of("name");
    throw entry.error(fmt::format("the traffic has no '{}' in {}, and one of your own needs {}. {}", name, imports.key,
                                  imports.key == "consumers" ? "a `queue`" : "an `exchange` or a `routing_key`",
                                  suggestion(name, names)));
  }

  const Load& load_;
  Source::Parts parts_;
  TrafficSpec spec_;
  TrafficOrigin origin_;
  std::vector<std::string> notes_;
};

}  // namespace

std::optional<Expansion> expand(const Source& source) {
  const Load* load = source.traffic();
  return load != nullptr ? std::optional(Expander(source, *load).run()) : std::nullopt;
}

void tell_origin(const Expansion& expansion, Scenario& scenario) {
  scenario.traffic = expansion.origin;
  scenario.notes.insert(scenario.notes.begin(), expansion.notes.begin(), expansion.notes.end());
  for (const Guess& guess : expansion.origin.guesses) {
    scenario.assumptions.emplace_back(to_string({guess.list, guess.client}) + "." + guess.key, guess.value);
  }
}

Source written_out(const Source& source) {
  std::optional<Expansion> expansion = expand(source);
  return expansion ? std::move(expansion->source) : Source(source);
}

}  // namespace brokersim::traffic
