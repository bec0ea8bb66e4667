#include "sim/scenario/traffic/load.hpp"

#include <fmt/format.h>

#include "sim/formats/input/yaml_text.hpp"
#include "sim/formats/output/folding.hpp"
#include "sim/scenario/entry_builder.hpp"

namespace brokersim::traffic {
namespace {

void put_name(DocumentNode& entry, const char* key, const std::string& name) {
  put(entry, key, name, Evidence::measured);
  entry.find(key)->quoted = true;
}

void relocate(DocumentNode& node) {
  node.where = location_of(Evidence::measured);
  std::ranges::for_each(node.items, relocate);
}

/// `forms_of` gives an entry's possible names, shortest first.
template <typename Forms>
void give_names(std::vector<DocumentNode>& entries, std::set<std::string>& taken, Forms forms_of) {
  std::map<std::pair<std::size_t, std::string>, int> claims;
  for (const DocumentNode& entry : entries) {
    const std::vector<std::string> forms = forms_of(entry);
    for (std::size_t form = 0; form < forms.size(); ++form) {
      ++claims[{form, forms[form]}];
    }
  }
  for (DocumentNode& entry : entries) {
    const std::vector<std::string> forms = forms_of(entry);
    std::size_t form = 0;
    while (form + 1 < forms.size() && claims[{form, forms[form]}] > 1) {
      ++form;
    }
    std::string name = forms[form];
    for (int number = 2; !taken.insert(name).second; ++number) {
      name = fmt::format("{}-{}", forms[form], number);
    }
    put_name(entry, "name", name);
    std::rotate(entry.items.begin(), entry.items.end() - 1, entry.items.end());
  }
}

}  // namespace

DocumentNode& Load::add(const char* list, const std::string& vhost) {
  DocumentNode& entry =
      list_of(entries_, list)
          .emplace_back(DocumentNode{.kind = DocumentNode::Kind::map, .where = location_of(Evidence::measured)});
  put_name(entry, "vhost", vhost);
  return entry;
}

DocumentNode& Load::add_consumer(const Address& queue) {
  DocumentNode& entry = add("consumers", queue.first);
  put_name(entry, "queue", queue.second);
  return entry;
}

DocumentNode& Load::add_publisher(const Route& route) {
  DocumentNode& entry = add("publishers", route.vhost);
  put_name(entry, "exchange", route.message.exchange);
  put_name(entry, "routing_key", route.message.key);
  if (!route.message.headers.empty()) {
    DocumentNode& headers = entry.items.emplace_back(parse_yaml(yaml::flow({route.message.headers}), "traffic", false));
    headers.key = "headers";
    relocate(headers);
  }
  return entry;
}

DocumentNode& Load::add_queue(const Address& queue) {
  DocumentNode& entry = add("queues", queue.first);
  put_name(entry, "name", queue.second);
  return entry;
}

void Load::name_clients() {
  std::set<std::string> taken;
  give_names(list_of(entries_, "consumers"), taken, [](const DocumentNode& entry) {
    return std::vector{entry.text_of("queue"), qualified_name(entry.text_of("vhost"), entry.text_of("queue"))};
  });
  give_names(list_of(entries_, "publishers"), taken, [](const DocumentNode& entry) {
    const std::string exchange = entry.text_of("exchange");
    const std::string key = entry.text_of("routing_key");
    const std::string address = exchange.empty() ? key : exchange + ":" + key;
    return std::vector{"to-" + (exchange.empty() ? key : exchange), "to-" + address,
                       "to-" + qualified_name(entry.text_of("vhost"), address)};
  });
}

void put(DocumentNode& entry, std::string_view key, std::string value, Evidence evidence) {
  const std::size_t dot = key.find('.');
  DocumentNode* node = entry.find(key.substr(0, dot));
  if (node == nullptr) {
    node = &entry.items.emplace_back(DocumentNode{.kind = DocumentNode::Kind::map,
                                                  .key = std::string(key.substr(0, dot)),
                                                  .where = location_of(Evidence::measured)});
  }
  if (dot != std::string_view::npos) {
    put(*node, key.substr(dot + 1), std::move(value), evidence);
    return;
  }
  node->kind = DocumentNode::Kind::scalar;
  node->text = std::move(value);
  node->where = location_of(evidence);
}

Location location_of(Evidence evidence) {
  static const Location measured{std::make_shared<const std::string>("traffic")};
  static const Location assumed{std::make_shared<const std::string>("traffic, assumed")};
  return evidence == Evidence::measured ? measured : assumed;
}

std::optional<Evidence> evidence_at(const Location& where) {
  for (const Evidence evidence : {Evidence::measured, Evidence::assumed}) {
    if (where.source && where.line == 0 && *where.source == *location_of(evidence).source) {
      return evidence;
    }
  }
  return std::nullopt;
}

std::string rate_text(double per_second) { return fmt::format("{:.5g}/s", std::max(per_second, 1e-7)); }

std::string time_text(double seconds) {
  return seconds >= 1      ? fmt::format("{:.4g}s", seconds)
         : seconds >= 1e-3 ? fmt::format("{:.4g}ms", seconds * 1e3)
                           : fmt::format("{:.4g}us", std::max(seconds * 1e6, 1.0));
}

std::string some_queues(const std::vector<Address>& queues) {
  std::vector<std::string> names;
  names.reserve(queues.size());
  for (const auto& [vhost, name] : queues) {
    names.push_back("'" + qualified_name(vhost, name) + "'");
  }
  return summary::some_of(names);
}

}  // namespace brokersim::traffic
