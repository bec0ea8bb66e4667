#pragma once

#include <optional>
#include <string>

#include "sim/formats/input/keys.hpp"

namespace brokersim {

/// A dynamic shovel, as a runtime parameter describes it.
struct ShovelSpec {
  enum class AckMode : std::uint8_t { on_confirm, on_publish, no_ack };

  struct End {
    /// False if the end is on another broker, or may be.
    bool is_local = true;
    std::string protocol;
    std::string vhost;
    std::optional<std::string> queue;
    std::optional<std::string> exchange;
    std::optional<std::string> routing_key;
    /// The shovel declares a missing queue with these, unless the queue is predeclared.
    core::Table queue_arguments;
    bool is_predeclared = false;
  };

  /// The value of `delete_after` that stands for the length of the source queue when the shovel starts.
  static constexpr std::int64_t queue_length = -1;

  std::string vhost;
  std::string name;
  Location where;
  /// The scenario adds the shovel, and does not merely change one of the definitions.
  bool is_written = false;
  /// False if the shovel is left out of the simulation.
  bool is_modelled = true;
  /// Names the queue or exchange without which the shovel cannot start; empty if none is missing.
  std::string lacks;
  End source;
  End destination;
  AckMode ack_mode{};
  std::uint16_t prefetch = 0;
  /// The delay is 0 if the shovel never starts again.
  Time reconnect_delay = 0;
  std::optional<std::int64_t> delete_after;
  core::Table consumer_arguments;
  core::Table publish_properties;
  std::string node;
  Time start = 0;
  /// The index of the planned change that starts the shovel. Such a shovel runs until its source is empty.
  std::optional<std::size_t> step;

  /// The shovel's name among the consumers.
  [[nodiscard]] std::string client_name() const;
  /// The source queue. A shovel that reads from an exchange has a queue of its own.
  [[nodiscard]] std::string source_queue() const;
  /// Gives the exchange and key that the shovel publishes a delivery to.
  [[nodiscard]] std::pair<std::string, std::string> address_for(const std::string& exchange,
                                                                const std::string& routing_key) const;
  /// Gives the properties that the shovel publishes a delivery with.
  [[nodiscard]] core::Table properties_for(core::Table delivered) const;
};

const std::vector<std::string>& shovel_ack_modes();
const std::string& name_of(ShovelSpec::AckMode mode);

/// The keys of the parameter's `value`.
Keys keys_of(ShovelSpec& shovel);
/// Reads the parameter into a shovel that has its name and vhost. Throws InputError for what RabbitMQ would refuse.
void read_shovel(const DocumentNode& parameter, ShovelSpec& shovel);

}  // namespace brokersim
