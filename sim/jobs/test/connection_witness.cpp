// Enters what happens on one connection of a program into the ledger, and counts its moments.
#include "sim/jobs/test/subject.hpp"

namespace brokersim::test {
namespace {

namespace method = core::method;
using Is = core::Frame::Method;
using Receipt = Receipts::Receipt;

/// Takes out the entry with this key or, with `multiple`, all up to it. Key 0 then means all.
template <typename Value>
std::vector<Value> take_up_to(std::map<std::uint64_t, Value>& entries, std::uint64_t key, bool multiple) {
  std::vector<Value> taken;
  const bool is_all = multiple && key == 0;
  const auto end = is_all ? entries.end() : entries.upper_bound(key);
  for (auto each = multiple ? entries.begin() : entries.lower_bound(key); each != end; each = entries.erase(each)) {
    taken.push_back(each->second);
  }
  return taken;
}

class ConnectionWitness final : public wire::Witness {
 public:
  explicit ConnectionWitness(Subject& subject)
      : subject_(subject), cluster_(subject.shared.world.cluster()), ledger_(cluster_.ledger()) {}

 private:
  using Publication = Publications::Publication;

  struct ChannelState {
    bool is_confirming = false;
    bool is_transactional = false;
    std::uint64_t sequence = 0;
    /// The publication is null for a message that is passed on, or not counted.
    std::map<std::uint64_t, Publication*> unconfirmed;
    /// The receipt is null for a message that is not counted.
    std::map<std::uint64_t, Receipt*> unsettled;
    std::vector<Request> uncommitted;
    std::set<const core::Queue*> consumed;
  };

  [[nodiscard]] bool counts_moments() const override { return true; }
  [[nodiscard]] bool is_counted(const core::Message& message) const {
    return ledger_.kind(ledger_[message.ticket].kind).is_counted;
  }

  void on_opened(const Socket& socket) override {
    vhost_ = socket.connection().vhost;
    process_ = subject_.supervisor.starts();
    subject_.on_connected();
  }

  core::Message admit(std::unique_ptr<core::Content> owned, std::uint32_t size) override {
    const core::Content& content = *subject_.shared.contents.emplace_back(std::move(owned));
    // A mark that was printed before this publish is there to be read by now.
    subject_.supervisor.read_output();
    Publications& publications = subject_.publications;
    if (cluster_.scenario().marks.ignored_exchanges.found_in(content.exchange())) {
      ++subject_.uncounted;
      return {&content, size, publications.add_uncounted(content, *vhost_)};
    }
    Publication* publication = publications.recognise(content, *vhost_);
    const CodeLine* line = subject_.shared.venue.publisher_of(subject_.index, content.body());
    if (const auto source = publication == nullptr ? subject_.receipts.pass_on(content, *vhost_) : std::nullopt) {
      subject_.note_code(*source, line);
      return {&content, size, *source};
    }
    publication = publication != nullptr ? publication : &publications.add(content, *vhost_);
    subject_.note_code(publication->ticket, line);
    ledger_.send(publication->ticket);
    publication->is_in_doubt = is_broken_;
    published_.push_back(publication);
    return {&content, size, publication->ticket};
  }

  void on_sending(const Request& request) override {
    if (request.kind == Request::Kind::publish && is_counted(request.message)) {
      subject_.count(WireEvent::publish);
    } else if (request.kind == Request::Kind::settle && request.outcome == method::Outcome::ack) {
      subject_.count(WireEvent::ack);
    }
  }

  void on_taking(const Request& request) override {
    ChannelState& channel = channels_[request.channel];
    if (request.kind == Request::Kind::settle) {
      channel.is_transactional ? channel.uncommitted.push_back(request) : settle(channel, request);
      return;
    }
    const core::Message& message = request.message;
    cluster_.bookkeeper().forget_route(ledger_[message.ticket].kind);
    if (channel.is_confirming || channel.is_transactional) {
      ++channel.sequence;
    }
    if (is_counted(message)) {
      subject_.count(WireEvent::enqueued);
      if (channel.sequence > 0) {
        channel.unconfirmed[channel.sequence] =
            message.content->label() == 0 ? subject_.publications.find(message.ticket) : nullptr;
      }
    }
  }

  void settle(ChannelState& channel, const Request& request) {
    // The broker refuses an unknown tag, even with `multiple`.
    if (request.tag != 0 && !channel.unsettled.contains(request.tag)) {
      return;
    }
    const bool is_ack = request.outcome == method::Outcome::ack;
    for (Receipt* receipt : take_up_to(channel.unsettled, request.tag, request.multiple)) {
      if (receipt == nullptr) {
        continue;
      }
      subject_.unsettled.erase(subject_.unsettled.find(receipt));
      if (request.outcome == method::Outcome::requeue) {
        subject_.note_requeue(*receipt->queue);
      } else if (is_ack) {
        subject_.note_code(receipt->ticket, subject_.shared.venue.acknowledger_of(subject_.index, request.tag));
        acknowledge(*receipt);
      }
    }
    is_ack ? subject_.count(WireEvent::acked) : subject_.note_activity();
  }

  void acknowledge(Receipt& receipt) {
    subject_.receipts.on_acked(receipt);
    subject_.note_progress();
    // What a process sent just before it died is read only now.
    receipt.is_orphan = !subject_.supervisor.is_running() || subject_.supervisor.starts() != process_;
  }

  void on_arrived(core::Label label, const core::Frame& frame) override {
    const auto found = channels_.find(label);
    if (found == channels_.end()) {
      return;
    }
    ChannelState& channel = found->second;
    if (frame.queue != nullptr) {
      receive(channel, frame);
    } else if (frame.method == Is::ack || frame.method == Is::tx_commit_ok) {
      confirm(take_up_to(channel.unconfirmed, frame.tag, frame.multiple || frame.method == Is::tx_commit_ok));
    } else if (frame.method == Is::nack) {
      doubt(take_up_to(channel.unconfirmed, frame.tag, frame.multiple), Event::nacked);
    } else if (frame.method == Is::basic_return && frame.message.content->label() == 0) {
      channel.unconfirmed.erase(frame.tag);
      doubt({subject_.publications.find(frame.message.ticket)}, Event::returned);
    } else if (frame.method == Is::tx_rollback_ok) {
      doubt(take_up_to(channel.unconfirmed, 0, true), std::nullopt);
    }
  }

  void receive(ChannelState& channel, const core::Frame& frame) {
    Receipt* receipt = is_counted(frame.message) ? &subject_.receipts.add(frame) : nullptr;
    if (!frame.no_ack) {
      channel.unsettled[frame.tag] = receipt;
    }
    if (receipt == nullptr) {
      return;
    }
    subject_.redelivered += frame.redelivered ? 1 : 0;
    subject_.count(WireEvent::delivered);
    if (frame.no_ack) {
      acknowledge(*receipt);
    } else {
      subject_.unsettled.insert(receipt);
    }
  }

  void confirm(const std::vector<Publication*>& publications) {
    for (Publication* publication : publications) {
      if (publication != nullptr) {
        ledger_.confirm(publication->ticket);
        publication->is_in_doubt = false;
      }
    }
    if (!publications.empty()) {
      subject_.count(WireEvent::confirmed, publications.size());
    }
  }

  void doubt(const std::vector<Publication*>& publications, std::optional<Event> event) {
    for (Publication* publication : publications) {
      if (publication != nullptr && (event || !ledger_[publication->ticket].is_confirmed)) {
        publication->is_in_doubt = true;
        if (event) {
          ledger_.note(*event, publication->ticket);
        }
      }
    }
  }

  void on_lost(const core::Frame& frame) override {
    if (frame.queue != nullptr) {
      subject_.receipts.on_lost(frame);
    }
  }

  void on_called(core::Label label, const wire::Call& call) override {
    if (call.as<wire::ConnectionClose>() != nullptr) {
      end_channels(true);
      return;
    }
    ChannelState& channel = channels_[label];
    channel.is_confirming |= call.as<method::ConfirmSelect>() != nullptr;
    channel.is_transactional |= call.as<method::TxSelect>() != nullptr;
    if (const auto* consume = call.as<method::Consume>()) {
      note_source(channel, consume->queue, subject_.has_subscribed);
      subject_.subscribed_at = ledger_.now();
      subject_.note_activity();
    } else if (const auto* get = call.as<method::Get>()) {
      note_source(channel, get->queue, subject_.polls);
    } else if (call.as<method::TxCommit>() != nullptr) {
      for (const Request& settlement : std::exchange(channel.uncommitted, {})) {
        settle(channel, settlement);
      }
    } else if (call.as<method::TxRollback>() != nullptr) {
      channel.uncommitted.clear();
    } else if (call.as<method::Recover>() != nullptr) {
      settle(channel, {.outcome = method::Outcome::requeue, .multiple = true});
    } else if (call.as<method::Cancel>() != nullptr) {
      follow_auto_deletion(channel);
    } else if (call.as<method::ChannelClose>() != nullptr) {
      follow_auto_deletion(channel);
      end_channel(label);
    } else {
      change_intact_topology(call);
    }
  }

  void note_source(ChannelState& channel, const std::string& name, bool& has_such_a_source) {
    const core::Queue* queue = vhost_->find_queue(name);
    has_such_a_source |= !name.starts_with("amq.rabbitmq.reply-to");
    if (queue != nullptr && !is_temporary(*queue)) {
      subject_.has_lasting_queue |= !queue->declaration().auto_delete;
      channel.consumed.insert(queue);
      subject_.program.queues.insert(cluster_.accounts().of(*queue));
      cluster_.bookkeeper().add_consumed(cluster_.accounts().of(*queue));
    }
  }

  /// What a program declares or deletes is planned. A route is owed only when a fault takes it away.
  void plan(const std::function<void(core::VirtualHost&)>& change) {
    core::Broker& intact = cluster_.bookkeeper().intact_topology().broker();
    try {
      intact.administer(0, [&] { change(intact.vhost(vhost_->name())); });
    } catch (const core::AmqpError&) {
      // It concerns a temporary queue, or one that a fault has removed.
      return;
    }
  }

  void plan_deletion(const std::string& name) {
    plan([&](core::VirtualHost& intact) {
      if (core::Queue* queue = intact.find_queue(name)) {
        intact.delete_queue(*queue);
      }
    });
  }

  void follow_auto_deletion(const ChannelState& channel) {
    for (const core::Queue* queue : channel.consumed) {
      if (queue->declaration().auto_delete && vhost_->find_queue(queue->name()) == nullptr) {
        plan_deletion(queue->name());
      }
    }
  }

  void change_intact_topology(const wire::Call& call) {
    if (const auto* exchange = call.as<method::ExchangeDeclare>(); exchange != nullptr && !exchange->passive) {
      plan([&](core::VirtualHost& intact) { intact.declare_exchange(*exchange); });
    } else if (const auto* declare = call.as<method::QueueDeclare>(); declare != nullptr && !declare->passive) {
      if (const core::Queue* queue = vhost_->find_queue(declare->queue); queue != nullptr && !is_temporary(*queue)) {
        plan([&](core::VirtualHost& intact) { intact.declare_queue(queue->declaration()); });
      }
    } else if (const auto* bind = call.as<method::Bind>()) {
      plan([&](core::VirtualHost& intact) { intact.bind(*bind); });
    } else if (const auto* old_exchange = call.as<method::ExchangeDelete>()) {
      plan([&](core::VirtualHost& intact) { intact.delete_exchange(old_exchange->exchange); });
    } else if (const auto* old_queue = call.as<method::QueueDelete>()) {
      plan_deletion(old_queue->queue);
    }
  }

  void end_channel(core::Label label) {
    const auto ended = channels_.extract(label);
    bool had_work = false;
    for (const auto& [tag, receipt] : ended ? ended.mapped().unsettled : std::map<std::uint64_t, Receipt*>{}) {
      if (receipt != nullptr) {
        had_work = true;
        subject_.unsettled.erase(subject_.unsettled.find(receipt));
        subject_.fruitless_queue = receipt->queue;
      }
    }
    subject_.fruitless_channels += had_work ? 1 : 0;
  }

  void end_channels(bool is_in_order) {
    // The channels of one connection fail together, which counts as once.
    const std::uint64_t most = subject_.fruitless_channels + 1;
    while (!channels_.empty()) {
      if (is_in_order) {
        follow_auto_deletion(channels_.begin()->second);
      }
      end_channel(channels_.begin()->first);
    }
    subject_.fruitless_channels = std::min(subject_.fruitless_channels, most);
  }

  // A missing object or a timeout is the doing of a fault, once one has struck a node or the topology.
  void on_error(core::Label label, const core::Frame& close) override {
    const std::deque<Fault>& faults = subject_.shared.world.faults();
    const bool has_excuse = std::any_of(faults.begin(), faults.end(), [](const Fault& fault) {
      const Victim victim = victim_of(fault.spec().kind);
      return fault.fired() > 0 &&
             (takes_node_away(fault.spec().kind) || victim == Victim::queue || victim == Victim::exchange);
    });
    using enum core::ReplyCode;
    const bool is_of_a_fault = close.reply_code == not_found || close.reply_code == internal_error ||
                               close.text.ends_with("partial tx completion");
    if (close.reply_code != connection_forced && !(has_excuse && is_of_a_fault) && vhost_ != nullptr) {
      ++subject_.errors[std::string(close.text)];
    } else if (vhost_ == nullptr) {
      subject_.refusal = close.text;
    }
    doubt(std::exchange(published_, {}), std::nullopt);
    if (close.method == Is::channel_close) {
      subject_.supervisor.read_output();
      subject_.publications.on_mishap(Cause::bystander);
      end_channel(label);
    }
  }

  void on_broken(Cause cause) override {
    if (std::exchange(is_broken_, true)) {
      return;
    }
    doubt(std::exchange(published_, {}), std::nullopt);
    end_channels(false);
    subject_.receipts.write_off_orphans();
    subject_.note_activity();
    if (cause != Cause::none && cause != Cause::uncommitted && cause != Cause::died_with_channel) {
      ++subject_.connections_lost;
      subject_.missed_heartbeats += cause == Cause::heartbeat_timeout ? 1 : 0;
      subject_.publications.on_mishap(cause);
    }
  }

  Subject& subject_;
  Cluster& cluster_;
  Ledger& ledger_;
  core::VirtualHost* vhost_ = nullptr;
  /// Which start of the program the connection belongs to.
  std::uint64_t process_ = 0;
  std::map<core::Label, ChannelState> channels_;
  std::vector<Publication*> published_;
  bool is_broken_ = false;
};

}  // namespace

std::unique_ptr<wire::Witness> Subject::make_witness() { return std::make_unique<ConnectionWitness>(*this); }

}  // namespace brokersim::test
