#include "sim/jobs/test/publications.hpp"

#include "sim/jobs/test/message_ids.hpp"

namespace brokersim::test {
namespace {

/// A search through earlier messages goes back this far.
constexpr std::size_t farthest_back = 1000;

std::size_t hash_of_body(const core::Content& content) { return std::hash<std::string>{}(content.body()); }

}  // namespace

Publications::Publications(Cluster& cluster, std::uint32_t publisher, Identities& identities)
    : cluster_(cluster),
      ledger_(cluster.ledger()),
      publisher_(publisher),
      identities_(identities),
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
  Publication*& latest = by_content_[{kind, ids_of(content), hash_of_body(content)}];
  publication.has_twin |= latest != nullptr && latest != &publication;
  latest = &publication;
  return publication;
}

Publications::Publication* Publications::recognise(const core::Content& content, core::VirtualHost& vhost) {
  const std::vector<std::string> ids = ids_of(content);
  if (const auto same = by_content_.find({kind_of(content, vhost), ids, hash_of_body(content)});
      same != by_content_.end()) {
    Publication& earlier = *same->second;
    const bool is_named = content.property("message_id") != nullptr || identities_.marks.contains(earlier.ticket);
    if (is_named || earlier.is_in_doubt) {
      merged_by_body_ += !is_named && ids.empty() ? 1 : 0;
      ambiguous_ += !is_named && earlier.has_twin ? 1 : 0;
      return &attach(earlier, content, vhost);
    }
  }
  const auto announces = [&](const Publication* each) {
    const std::string& id = identities_.marks.at(each->ticket);
    // A message whose own id has a mark belongs to that mark, whatever else it mentions.
    const bool has_own =
        std::any_of(ids.begin(), ids.end(), [&](const std::string& own) { return by_mark_.contains(own); });
    return has_own ? std::find(ids.begin(), ids.end(), id) != ids.end() : identities_.mentions(content, id);
  };
  const auto announced = std::find_if(unsent_.begin(), unsent_.end(), announces);
  if (announced == unsent_.end()) {
    return nullptr;
  }
  if (!identities_.knows_key() && ids.empty() && by_mark_.size() - unsent_.size() < farthest_back) {
    identities_.learn_key(content, identities_.marks.at((*announced)->ticket),
                          std::count_if(announced, unsent_.end(), announces) == 1);
  }
  Publication& publication = **announced;
  unsent_.erase(announced);
  return &attach(publication, content, vhost);
}

// A resend may differ from the first try: by a time in its body, by a fresh id, or by going to a fallback address.
bool Publications::is_resend(const core::Content& content, const Publication& earlier,
                             const core::VirtualHost& vhost) const {
  const auto reply_queue_of = [](const core::Content& of) {
    const core::Value* name = of.property("reply_to");
    return name != nullptr && name->as<std::string>()->starts_with("amq.") ? name->as<std::string>() : nullptr;
  };
  const std::string* old_reply_queue = reply_queue_of(content) != nullptr ? reply_queue_of(*earlier.content) : nullptr;
  const bool lost_its_reply = old_reply_queue != nullptr && vhost.find_queue(*old_reply_queue) == nullptr;
  if (!earlier.is_in_doubt && !lost_its_reply) {
    return false;
  }
  const auto mark = identities_.marks.find(earlier.ticket);
  const bool is_marked = mark != identities_.marks.end();
  const std::vector<std::string> ids = ids_of(content);
  return (is_marked && is_distinctive(mark->second) && identities_.mentions(content, mark->second)) ||
         (!ids.empty() && old_reply_queue == nullptr && ids == ids_of(*earlier.content)) ||
         ((is_marked || old_reply_queue != nullptr) && content.body() == earlier.content->body());
}

Publications::Publication& Publications::add(const core::Content& content, core::VirtualHost& vhost) {
  const std::uint32_t kind = kind_of(content, vhost);
  // A marked message that also goes to a second address is owed there too, under the same mark.
  std::string mark;
  for (std::size_t back = 1; back <= std::min(all_.size(), farthest_back); ++back) {
    Publication& earlier = all_[all_.size() - back];
    if (earlier.content == nullptr) {
      continue;
    }
    if (is_resend(content, earlier, vhost)) {
      return attach(earlier, content, vhost);
    }
    if (const auto id = identities_.marks.find(earlier.ticket);
        mark.empty() && id != identities_.marks.end() && ledger_[earlier.ticket].kind != kind &&
        (is_distinctive(id->second) ? identities_.mentions(content, id->second)
                                    : content.body() == earlier.content->body())) {
      mark = id->second;
    }
  }
  Publication& publication = attach(produce(kind), content, vhost);
  if (mark.empty()) {
    unmarked_.push_back(&publication);
  } else {
    identities_.marks[publication.ticket] = mark;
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
  const auto published = std::find_if(unmarked_.begin(), unmarked_.end(), [&](const Publication* each) {
    return identities_.mentions(*each->content, id);
  });
  if (published != unmarked_.end()) {
    publication = *published;
    if (unmarked_.size() == 1) {
      identities_.learn_key(*publication->content, id);
    }
    unmarked_.erase(published);
  } else {
    publication = unsent_.emplace_back(&produce(unaddressed_kind_));
    publication->mishap = mishap_;
  }
  identities_.marks[publication->ticket] = id;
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
