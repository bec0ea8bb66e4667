#include "sim/jobs/test/publications.hpp"

#include "sim/jobs/test/message_ids.hpp"

namespace brokersim::test {
namespace {

std::size_t hash_of_body(const core::Content& content) { return std::hash<std::string>{}(content.body()); }

}  // namespace

Publications::Publications(Cluster& cluster, std::uint32_t publisher, MarkedIds& marked)
    : cluster_(cluster),
      ledger_(cluster.ledger()),
      publisher_(publisher),
      marked_(marked),
      unaddressed_kind_(ledger_.add_kind(publisher, classes_.front())) {}

std::uint32_t Publications::kind_of(const core::Content& content, core::VirtualHost& vhost) {
  const auto [place, is_new] = kinds_.try_emplace({&vhost, content.exchange(), content.routing_keys().front()});
  if (is_new) {
    const core::Table headers =
        core::find_as<core::Table>(content.delivered_properties(0), "headers").value_or(core::Table{});
    classes_.push_back({.name = "default",
                        .exchange = content.exchange(),
                        .routing_key = content.routing_keys().front(),
                        .persistent = content.persistent(),
                        .headers = headers});
    place->second = ledger_.add_kind(publisher_, classes_.back());
    cluster_.bookkeeper().plan(place->second, vhost, content, {});
  }
  return place->second;
}

Publications::Publication& Publications::produce(std::uint32_t kind) {
  Publication& publication = all_.emplace_back(Publication{ledger_.produce(kind, all_.size() + 1)});
  by_ticket_[publication.ticket] = &publication;
  return publication;
}

Publications::Publication& Publications::attach(Publication& publication, const core::Content& content,
                                                core::VirtualHost& vhost) {
  const std::uint32_t kind = ledger_[publication.ticket].kind = kind_of(content, vhost);
  publication.content = &content;
  publication.is_in_doubt = false;
  by_ids_[{kind, ids_of(content)}] = by_content_[{kind, ids_of(content), hash_of_body(content)}] = &publication;
  return publication;
}

Publications::Publication* Publications::recognise(const core::Content& content, core::VirtualHost& vhost) {
  const std::vector<std::string> ids = ids_of(content);
  if (const auto same = by_content_.find({kind_of(content, vhost), ids, hash_of_body(content)});
      same != by_content_.end()) {
    Publication& earlier = *same->second;
    const bool is_named = content.property("message_id") != nullptr || marked_.contains(earlier.ticket);
    if (is_named || earlier.is_in_doubt) {
      merged_by_body_ += !is_named && ids.empty() ? 1 : 0;
      return &attach(earlier, content, vhost);
    }
  }
  const auto announced = std::find_if(unsent_.begin(), unsent_.end(), [&](const Publication* each) {
    const std::string& id = marked_.at(each->ticket);
    // A message whose own id has a mark belongs to that mark, whatever else it mentions.
    const bool has_own =
        std::any_of(ids.begin(), ids.end(), [&](const std::string& own) { return by_mark_.contains(own); });
    return has_own ? std::find(ids.begin(), ids.end(), id) != ids.end() : mentions(content, id);
  });
  if (announced == unsent_.end()) {
    return nullptr;
  }
  Publication& publication = **announced;
  unsent_.erase(announced);
  return &attach(publication, content, vhost);
}

Publications::Publication& Publications::add(const core::Content& content, core::VirtualHost& vhost) {
  constexpr std::size_t longest_look_back = 1000;
  const std::uint32_t kind = kind_of(content, vhost);
  const std::vector<std::string> ids = ids_of(content);
  // A resend may differ from the first try, by a time in its body or by a fresh id.
  if (const auto same = by_ids_.find({kind, ids}); !ids.empty() && same != by_ids_.end() && same->second->is_in_doubt) {
    return attach(*same->second, content, vhost);
  }
  std::string mark;
  for (std::size_t back = 1; mark.empty() && !by_mark_.empty() && back <= std::min(all_.size(), longest_look_back);
       ++back) {
    Publication& earlier = all_[all_.size() - back];
    if (const auto id = marked_.find(earlier.ticket);
        id != marked_.end() && is_distinctive(id->second) && mentions(content, id->second)) {
      if (ledger_[earlier.ticket].kind == kind && (earlier.is_in_doubt || content.property("reply_to") != nullptr)) {
        return attach(earlier, content, vhost);
      }
      mark = id->second;
    }
  }
  Publication& publication = attach(produce(kind), content, vhost);
  if (mark.empty()) {
    unmarked_.push_back(&publication);
  } else {
    marked_[publication.ticket] = mark;
  }
  return publication;
}

Ticket Publications::add_uncounted(const core::Content& content, core::VirtualHost& vhost) {
  const Ticket ticket = ledger_.produce(kind_of(content, vhost), 0);
  ledger_.discount(ticket);
  return ticket;
}

Publications::Publication* Publications::find(Ticket ticket) {
  const auto found = by_ticket_.find(ticket);
  return found != by_ticket_.end() ? found->second : nullptr;
}

void Publications::on_produced(const std::string& id) {
  Publication*& publication = by_mark_[id];
  if (publication != nullptr) {
    return;
  }
  // The mark may come after its publish.
  const auto published = std::find_if(unmarked_.begin(), unmarked_.end(),
                                      [&](const Publication* each) { return mentions(*each->content, id); });
  if (published != unmarked_.end()) {
    publication = *published;
    unmarked_.erase(published);
  } else {
    publication = unsent_.emplace_back(&produce(unaddressed_kind_));
    publication->mishap = mishap_;
  }
  marked_[publication->ticket] = id;
}

void Publications::on_failed(const std::string& id) {
  on_produced(id);
  ledger_.give_up(by_mark_.at(id)->ticket);
}

void Publications::on_mishap(Cause cause) {
  mishap_ = cause;
  for (Publication* publication : unsent_) {
    publication->mishap = publication->mishap == Cause::none ? cause : publication->mishap;
  }
}

bool Publications::is_unfinished(const Publication& publication) const {
  const Record& record = ledger_[publication.ticket];
  return !record.was_given_up && (publication.content == nullptr || (publication.is_in_doubt && !record.was_enqueued));
}

std::uint64_t Publications::unfinished() const {
  return static_cast<std::uint64_t>(
      std::count_if(all_.begin(), all_.end(), [&](const Publication& each) { return is_unfinished(each); }));
}

void Publications::conclude(std::optional<PendingState> state) {
  for (const Publication& publication : all_) {
    if (state && is_unfinished(publication)) {
      ledger_.count_resend(publication.ticket, {*state, Site::publisher});
    } else if (publication.content == nullptr) {
      ledger_.forget(publication.ticket,
                     publication.mishap != Cause::none ? publication.mishap : Cause::never_published);
    }
  }
}

}  // namespace brokersim::test
