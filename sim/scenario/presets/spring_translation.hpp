#pragma once

#include <set>

#include "sim/scenario/presets/rules.hpp"
#include "sim/scenario/presets/spring_keys.hpp"
#include "sim/scenario/presets/stream_binding.hpp"
#include "sim/scenario/topology.hpp"

namespace brokersim::spring {

inline constexpr std::int64_t largest_java_int = 0x7FFF'FFFF;

/// A client that takes its settings from a Spring file.
struct Reader {
  /// The client and the scenario as they are written.
  const DocumentNode& client;
  const DocumentNode& scenario;
  /// Includes what the binders declare.
  const Topology& topology;
  int boot_version = 0;
  bool is_consumer = false;
  /// Whether a client of the other role reads the same file, and so accounts for that role's keys.
  bool has_counterpart = false;
  /// Null unless the client is a binding of Spring Cloud Stream.
  const StreamBinding* binding = nullptr;
  /// Where the function behind an input sends its results, unless a publisher stands for that.
  const StreamBinding* output = nullptr;
};

/// Turns the properties into rules. Each key is read, is refused, or gets a note that says why it changes no fate.
class Translation {
 public:
  Translation(const Environment& environment, const Reader& reader, presets::Defaults& defaults)
      : environment_(environment), reader_(reader), defaults_(defaults), keys_(environment, reader.boot_version) {}

  void run();

 private:
  static constexpr const char* no_bearing = "is not modelled, and has no bearing on what becomes of a message";

  struct Window {
    std::optional<Property> prefetch;
    std::optional<Property> batch_size;
    std::optional<Property> batches;
    std::optional<Property> batch_timeout{};
    std::int64_t default_prefetch = 0;
  };

  /// Marks a key below `spring.rabbitmq.` as used, and returns it with its placeholders filled in, unless it is empty.
  std::optional<Property> take(const std::string& name);
  /// Adds a note for each unused key that starts with `section`, unless `why` is empty.
  void dismiss(const std::string& section, const std::string& why);
  /// Adds a rule that sets the dotted `path` to `text`, or makes it a section if there is no text. `conditions` is YAML
  /// for the rest of the rule.
  void set(const Property& origin, std::string_view path, const std::optional<std::string>& text,
           const std::string& conditions = "{}");
  void set(const Property& origin, std::string_view path, DocumentNode value, const std::string& conditions);
  [[nodiscard]] bool is_written(std::string_view path) const {
    return presets::value_at(reader_.client, path) != nullptr;
  }
  [[nodiscard]] std::int64_t written_count(std::string_view path, std::int64_t otherwise) const;
  /// Refuses the property unless the scenario says at `path` what only the application's code can tell.
  void require(const Property& property, const std::string& why, const std::string& path) const;

  void read_connection();
  void check_channels(std::int64_t needed);
  /// Returns whether retry is enabled. `target` is the section of the scenario.
  bool read_retry(const std::string& section, const std::string& target);
  void read_waits(const std::string& section, const std::string& target);

  void read_listener();
  void read_capacity(const std::string& section, const std::string& mode);
  void read_workers(const std::optional<Property>& least, const std::optional<Property>& most);
  void read_window(const Window& given, const std::string& mode);
  /// Returns `auto`, `manual` or `none`.
  std::string read_ack_mode(const std::optional<Property>& given);
  void read_shutdown_timeout();
  void check_body_size();

  void read_template();
  void read_sending();
  /// Returns the key that turns confirms on, with the value `simple` or `correlated`.
  [[nodiscard]] std::optional<Property> confirm_type() const;
  void read_confirms();
  void read_returns(const std::optional<Property>& own);

  void read_input(const StreamBinding& input);
  void read_container(const StreamBinding& input);
  /// Returns whether a failed call is repeated.
  bool read_back_off(const StreamBinding& input);
  void read_last_failure(const StreamBinding& input, bool retries);
  void read_republishing(const StreamBinding& input, const Property& origin);
  void read_result(const StreamBinding& output);

  void read_output(const StreamBinding& output);
  void read_declarations(const StreamBinding& output);
  void read_routing_key(const StreamBinding& output);
  void read_error_channel(const StreamBinding& output);

  const Environment& environment_;
  const Reader& reader_;
  presets::Defaults& defaults_;
  BoundKeys keys_;
  std::set<const Property*> taken_;
};

std::string time_text(Time time);

/// The client's own vhost, or else that of its file if the topology has it, or else the default.
std::string vhost_of(const Environment& environment, const DocumentNode& client, const Topology& topology);

}  // namespace brokersim::spring
