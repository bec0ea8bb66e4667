#pragma once

#include <memory>

#include "sim/formats/input/document_node.hpp"
#include "sim/scenario/presets/spring_environment.hpp"

namespace brokersim::spring {

inline constexpr std::string_view stream_prefix = "spring.cloud.stream.";

/// One input or output of Spring Cloud Stream, on the rabbit binder.
class StreamBinding {
 public:
  /// `origin` is a key that names the binding, to which its default values are credited.
  StreamBinding(const Environment& application, std::string name, bool is_input, Property origin);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_input() const { return is_input_; }
  [[nodiscard]] const Property& origin() const { return origin_; }
  /// The application's environment, with that of the binder over it.
  [[nodiscard]] const Environment& environment() const { return binder_ ? *binder_ : *application_; }
  [[nodiscard]] bool is_on_rabbit() const { return is_on_rabbit_; }

  /// Each of these gives the binding's own value, or else the default for all bindings. They read
  /// `bindings.NAME.KEY`, `bindings.NAME.consumer.KEY` and `rabbit.bindings.NAME.consumer.KEY`, or a producer's.
  [[nodiscard]] std::optional<Property> general(const std::string& key) const;
  [[nodiscard]] std::optional<Property> common(const std::string& key) const;
  [[nodiscard]] std::optional<Property> rabbit(const std::string& key, bool may_be_empty = false) const;
  [[nodiscard]] bool rabbit_flag(const std::string& key, bool otherwise = false) const;
  [[nodiscard]] std::string rabbit_text(const std::string& key, const std::string& otherwise = {}) const;
  /// The entries of a key whose value is a mapping, each under its own name as written.
  [[nodiscard]] std::map<std::string, Property> entries(const std::string& key, bool is_rabbits) const;

  /// One queue that the binding reads or fills.
  struct Queue {
    std::string destination;
    /// Empty for an input without a group.
    std::string group;
    std::optional<std::int64_t> partition;
    /// The name without the partition.
    std::string base;

    [[nodiscard]] std::string name() const { return partition ? base + "-" + std::to_string(*partition) : base; }
  };

  [[nodiscard]] std::vector<std::string> destinations() const;
  [[nodiscard]] std::string exchange_for(const std::string& destination) const;
  [[nodiscard]] std::string dead_letter_exchange() const;
  /// Returns nothing unless the binding is a partitioned output.
  [[nodiscard]] std::optional<std::int64_t> partition_count() const;
  /// The queues that an input reads, or those of an output's required groups. A partitioned input reads the partitions
  /// that `wanted` names, if it names any.
  [[nodiscard]] std::vector<Queue> queues(const std::vector<std::string>& wanted) const;
  /// Those of them that the client uses. If it names one queue of another name, that stands for the binding's.
  [[nodiscard]] std::vector<Queue> queues_for(const DocumentNode& client) const;

  /// Notes the binding's keys that Spring does not know, or that have no effect as they stand.
  void note_unread_keys() const;

 private:
  [[nodiscard]] std::string role() const { return is_input_ ? "consumer" : "producer"; }
  /// The binding's own section, and that of the defaults.
  [[nodiscard]] std::vector<std::string> sections(bool is_rabbits) const;
  [[nodiscard]] std::optional<Property> first_of(bool is_rabbits, const std::string& key, bool may_be_empty) const;
  [[nodiscard]] std::vector<std::int64_t> partitions_read() const;

  const Environment* application_;
  std::string name_;
  bool is_input_;
  Property origin_;
  /// Null if the binder has no environment of its own.
  std::shared_ptr<const Environment> binder_;
  bool is_on_rabbit_ = true;
};

/// The names of the queues, as a list for a scenario.
DocumentNode list_of(const std::vector<StreamBinding::Queue>& queues, const Location& where);

/// The names that a client gives for `key`, which may be a list.
std::vector<std::string> names_at(const DocumentNode& client, std::string_view key);

/// Notes the keys below `spring.cloud.stream.` that belong to no binding and that Spring does not know.
void note_stray_stream_keys(const Environment& application);

}  // namespace brokersim::spring
