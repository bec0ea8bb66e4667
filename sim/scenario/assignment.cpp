#include "sim/scenario/assignment.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "sim/scenario/document.hpp"
#include "sim/scenario/schema.hpp"
#include "sim/scenario/secrets.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim {
namespace {

bool holds_a_list(const std::string& key) {
  static const std::set<std::string> keys{"exchanges", "queues",  "bindings", "policies",    "parameters", "publishers",
                                          "consumers", "classes", "faults",   "downstreams", "programs",   "changes"};
  return keys.contains(key);
}

bool holds_clients(const std::string& key) { return key == "publishers" || key == "consumers"; }

/// The names by which a path may refer to an item of a list.
std::vector<std::string> names_of(const DocumentNode& item) {
  const std::string name = item.text_of("name", item.text_of("kind"));
  return {name, qualified_name(item.text_of("vhost", "/"), name)};
}

/// `form` is an index into `names_of`. The list may be null.
const DocumentNode* find_named(const DocumentNode* list, const std::string& name, std::size_t form,
                               const Location& where, std::vector<std::string>& seen) {
  const DocumentNode* found = nullptr;
  for (std::size_t place = 0; list != nullptr && place < list->items.size(); ++place) {
    seen.push_back(names_of(list->items[place])[form]);
    if (seen.back() == name && std::exchange(found, &list->items[place]) != nullptr) {
      throw InputError(where, fmt::format("several {} are called '{}'; give the vhost or the index, as in {}[0]",
                                          list->key, name, list->key));
    }
  }
  return found;
}

/// Checks the path of a removal that finds nothing, because it leaves no key behind that reading could refuse.
void check_key_path(const Path& path, const Location& where) {
  Scenario example;
  Keys keys = keys_of(example);
  for (std::size_t index = 0; index < path.size(); ++index) {
    check_key_names({.kind = DocumentNode::Kind::map, .items = {{.key = path[index], .where = where}}}, keys);
    const Key key = *std::find_if(keys.begin(), keys.end(), [&](const Key& each) { return each.name == path[index]; });
    // A class also takes the keys that it overrides.
    if (!key.children || key.name == "classes") {
      return;
    }
    keys = key.children();
    index += key.type == "list" ? 1 : 0;
  }
}

class Assignment {
 public:
  Assignment(const Path& path, const DocumentNode& value, const Imports& imports)
      : path_(path), value_(value), imports_(imports), removes_(value.kind == DocumentNode::Kind::null) {}

  void apply(DocumentNode& document) {
    descend(document, 0, nullptr);
    if (!has_arrived_) {
      throw InputError(value_.where, fmt::format("the wildcard in {} matches nothing. {}", to_string(path_), hint_));
    }
  }

 private:
  /// `from_traffic` is what the imported traffic has in the place of `parent`, or null.
  void descend(DocumentNode& parent, std::size_t at, const DocumentNode* from_traffic) {
    if (parent.kind == DocumentNode::Kind::list || (parent.kind == DocumentNode::Kind::null && is_list(parent.key))) {
      parent.kind = DocumentNode::Kind::list;
      descend_into_items(parent, at);
      return;
    }
    const std::string& key = path_[at];
    const bool is_last = at + 1 == path_.size();
    from_traffic = from_traffic != nullptr ? from_traffic->find(key) : nullptr;
    DocumentNode* node = parent.find(key);
    if (node == nullptr && !(at == 0 && !is_last && imported_list() != nullptr)) {
      if (!is_last && is_list(key) && has_wildcard(path_[at + 1])) {
        return;
      }
      if (removes_ && from_traffic == nullptr) {
        check_key_path(path_, value_.where);
        has_arrived_ = true;
        return;
      }
    }
    // A scalar becomes a mapping here, as when a distribution replaces a constant.
    parent.kind = DocumentNode::Kind::map;
    parent.text.clear();
    if (node == nullptr) {
      node = &parent.items.emplace_back(
          DocumentNode{.kind = from_traffic != nullptr ? DocumentNode::Kind::map : DocumentNode::Kind::null,
                       .key = key,
                       .where = value_.where});
    }
    if (!is_last) {
      descend(*node, at + 1, from_traffic);
    } else if (removes_ && from_traffic == nullptr) {
      erase(parent, *node);
    } else {
      // A null stays, to hide what the traffic has there.
      replace(*node);
    }
  }

  void descend_into_items(DocumentNode& list, std::size_t at) {
    const DocumentNode* imported = at == 1 ? imported_list() : nullptr;
    if (path_[at] == new_item && at + 1 == path_.size()) {
      add_item(list, imported);
      return;
    }
    const std::vector<std::size_t> places = has_wildcard(path_[at]) && !has_name(list, imported, path_[at])
                                                ? places_like(list, imported, path_[at])
                                                : std::vector{place_of(list, imported, path_[at])};
    const DocumentNode* traffic = at == 1 && removes_ ? list_in(imports_.traffic) : nullptr;
    // From the end, so that a removal moves none of the places that are still to come.
    for (auto place = places.rbegin(); place != places.rend(); ++place) {
      DocumentNode& item = list.items[*place];
      const DocumentNode* from_traffic = original_of(item, traffic);
      if (at + 1 < path_.size()) {
        // The override of an imported object inherits its settings, so that it can change one argument and keep the
        // rest.
        inherit_settings(item, at == 1 ? list_in(imports_.definitions) : nullptr);
        descend(item, at + 1, from_traffic);
      } else if (!removes_) {
        replace(item);
      } else if (from_traffic != nullptr && holds_clients(list.key)) {
        item = override_for(*from_traffic);
        item.items.push_back({.kind = DocumentNode::Kind::scalar, .key = "remove", .text = "true"});
        has_arrived_ = true;
      } else {
        erase(list, item);
      }
    }
  }

  /// Several patches may need the same queue or policy, and the second must not undo what the first has set in it.
  void add_item(DocumentNode& list, const DocumentNode* imported) {
    if (value_.kind != DocumentNode::Kind::map) {
      throw value_.error(fmt::format("{} takes a mapping, which is the new item", to_string(path_)));
    }
    const std::string usual_vhost = default_vhost_of(imports_.definitions);
    const auto is_the_same = [&](const DocumentNode& item) {
      return value_.find("name") == nullptr
                 ? list.key == "bindings" && one_line(item) == one_line(value_)
                 : item.text_of("name") == value_.text_of("name") &&
                       item.text_of("vhost", usual_vhost) == value_.text_of("vhost", usual_vhost);
    };
    has_arrived_ = true;
    if (const auto own = std::ranges::find_if(list.items, is_the_same); own != list.items.end()) {
      if (own->text_of("remove") == "true") {
        replace(*own);
      }
    } else if (imported == nullptr || list.key == "bindings" || std::ranges::none_of(imported->items, is_the_same)) {
      replace(list.items.emplace_back());
    }
  }

  void replace(DocumentNode& node) {
    std::string key = std::move(node.key);
    node = value_;
    node.key = std::move(key);
    if (path_.front() != "programs") {
      remove_secrets_of_scenario(node);
    }
    has_arrived_ = true;
  }

  void erase(DocumentNode& parent, const DocumentNode& node) {
    parent.items.erase(parent.items.begin() + (&node - parent.items.data()));
    has_arrived_ = true;
  }

  [[nodiscard]] bool is_list(const std::string& key) const { return holds_a_list(key) && path_.front() != "expect"; }

  [[nodiscard]] const DocumentNode* list_in(const DocumentNode* imports) const {
    return imports != nullptr ? imports->find(path_.front()) : nullptr;
  }

  [[nodiscard]] const DocumentNode* imported_list() const {
    return list_in(holds_clients(path_.front()) ? imports_.traffic : imports_.definitions);
  }

  static const DocumentNode* original_of(const DocumentNode& entry, const DocumentNode* imported) {
    if (imported == nullptr) {
      return nullptr;
    }
    const auto found = std::ranges::find_if(
        imported->items, [&](const DocumentNode& item) { return stands_for(entry, item, *imported); });
    return found != imported->items.end() ? &*found : nullptr;
  }

  static bool has_name(const DocumentNode& list, const DocumentNode* imported, const std::string& name) {
    const auto is_called_so = [&](const DocumentNode& item) { return item.text_of("name") == name; };
    return std::ranges::any_of(list.items, is_called_so) ||
           (imported != nullptr && std::ranges::any_of(imported->items, is_called_so));
  }

  /// Finds the entry that changes an imported item, or adds one. Only the first `written` entries are searched.
  [[nodiscard]] std::size_t entry_for(const DocumentNode& item, const DocumentNode& imported, DocumentNode& list,
                                      std::size_t written) const {
    for (std::size_t place = 0; place < written; ++place) {
      if (stands_for(list.items[place], item, imported)) {
        return place;
      }
    }
    DocumentNode& entry = list.items.emplace_back(override_for(item));
    if (holds_clients(list.key)) {
      entry.where = value_.where;
    }
    return list.items.size() - 1;
  }

  std::size_t place_of(DocumentNode& list, const DocumentNode* imported, const std::string& name) const {
    std::vector<std::string> seen;
    // The name with its vhost is exact, so it goes first.
    for (const std::size_t form : {1U, 0U}) {
      if (const DocumentNode* own = find_named(&list, name, form, value_.where, seen)) {
        return static_cast<std::size_t>(own - list.items.data());
      }
      for (const DocumentNode* others :
           {imported, list.key == path_.front() ? list_in(imports_.provisioned) : nullptr}) {
        if (const DocumentNode* item = find_named(others, name, form, value_.where, seen)) {
          return entry_for(*item, *others, list, list.items.size());
        }
      }
    }
    std::size_t index = 0;
    const char* end = name.data() + name.size();
    if (const auto [stop, error] = std::from_chars(name.data(), end, index);
        error == std::errc{} && stop == end && index < list.items.size()) {
      return index;
    }
    std::sort(seen.begin(), seen.end());
    seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
    throw InputError(value_.where, fmt::format("there is no '{}' in {}. {}", name, list.key, suggest_part(name, seen)));
  }

  std::vector<std::size_t> places_like(DocumentNode& list, const DocumentNode* imported, const std::string& pattern) {
    if (list.key == "bindings" && imported != nullptr && !imported->items.empty()) {
      throw InputError(value_.where, "imported bindings have no names that a wildcard could match");
    }
    std::set<std::string> seen;
    const auto fits = [&](const DocumentNode& item) {
      const std::vector<std::string> names = names_of(item);
      seen.insert(names.front());
      return std::ranges::any_of(names, [&](const std::string& name) { return matches(pattern, name); });
    };
    std::set<std::size_t> places;
    const std::size_t written = list.items.size();
    for (std::size_t place = 0; place < written; ++place) {
      if (fits(list.items[place])) {
        places.insert(place);
      }
    }
    for (std::size_t index = 0; imported != nullptr && index < imported->items.size(); ++index) {
      const DocumentNode& item = imported->items[index];
      const std::string name = item.text_of("name");
      // The broker lets nobody declare these names.
      const bool is_reserved = !holds_clients(list.key) && (name.empty() || name.starts_with("amq."));
      if (!is_reserved && fits(item)) {
        places.insert(entry_for(item, *imported, list, written));
      }
    }
    if (places.empty() && !seen.empty()) {
      hint_ = suggestion(pattern, {seen.begin(), seen.end()});
    }
    return {places.begin(), places.end()};
  }

  const Path& path_;
  const DocumentNode& value_;
  const Imports& imports_;
  bool removes_;
  bool has_arrived_ = false;
  std::string hint_ = "The scenario has no such list.";
};

}  // namespace

void assign_at(DocumentNode& document, const Path& path, const DocumentNode& value, const Imports& imports) {
  Assignment(path, value, imports).apply(document);
}

bool stands_for(const DocumentNode& entry, const DocumentNode& imported, const DocumentNode& imported_list) {
  const std::string name = entry.text_of("name");
  const std::string wanted = imported.text_of("name");
  if (!name.ends_with(wanted) && !wanted.ends_with(name)) {
    return false;
  }
  const std::string vhost = imported.text_of("vhost", "/");
  if (entry.text_of("vhost", vhost) != vhost) {
    return false;
  }
  const bool has_vhost = entry.find("vhost") != nullptr;
  if (holds_clients(imported_list.key)) {
    return name == wanted || name == qualified_name(vhost, wanted) ||
           (has_vhost && qualified_name(vhost, name) == wanted);
  }
  const auto is_beside = [&](const DocumentNode& item) { return item.text_of("vhost", "/") == vhost; };
  return name == wanted && (has_vhost || vhost == "/" || std::ranges::all_of(imported_list.items, is_beside));
}

}  // namespace brokersim
