// The input is all that one client sends. Whatever it is, the next client must be served.
#include <cstdlib>

#include "sim/jobs/serve/message_store.hpp"
#include "sim/jobs/wire/endpoint.hpp"
#include "sim/scenario/source.hpp"
#include "sim/world/world.hpp"

namespace brokersim {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view polite_client =
    "AMQP\0\0\x09\x01"
    "\1\0\0\0\0\0\x1F\0\x0A\0\x0B\0\0\0\0\5PLAIN\0\0\0\x0C\0guest\0guest\0\xCE"
    "\1\0\0\0\0\0\x0C\0\x0A\0\x1F\0\1\0\2\0\0\0\0\xCE"
    "\1\0\0\0\0\0\x08\0\x0A\0\x28\1/\0\0\xCE"
    "\1\0\1\0\0\0\5\0\x14\0\x0A\0\xCE"sv;
constexpr std::string_view channel_open_ok = "\0\x14\0\x0B\0\0\0\0\xCE"sv;

class Keeper final : public wire::Witness {
 public:
  explicit Keeper(serve::MessageStore& store) : store_(store) {}

 private:
  core::Message admit(std::unique_ptr<core::Content> content, std::uint32_t size) override {
    return store_.admit(std::move(content), size);
  }

  serve::MessageStore& store_;
};

void pass_time(Cluster& cluster, Time span) {
  for (const Time end = cluster.engine().now() + span; cluster.engine().step(end);) {
  }
}

/// Gives what the client hears.
std::string converse(World& world, wire::Frontage& frontage, serve::MessageStore& store, std::string_view bytes) {
  wire::Endpoint endpoint(frontage, world.deployment().programs.front(), std::nullopt, std::make_unique<Keeper>(store),
                          [] {});
  std::string heard;
  const auto listen = [&](Time span) {
    endpoint.pass_real_time(span);
    pass_time(world.cluster(), span);
    heard += endpoint.output();
    endpoint.mark_written(endpoint.output().size());
  };
  // The size of the pieces varies, so that frames are cut in all places.
  const std::size_t piece = 1 + bytes.size() % 16 * 40;
  for (std::size_t offset = 0; offset < bytes.size(); offset += piece) {
    endpoint.receive(bytes.substr(offset, piece));
    listen(millisecond);
  }
  listen(second);
  endpoint.hang_up();
  pass_time(world.cluster(), second);
  if (!endpoint.is_finished()) {
    std::abort();
  }
  return heard;
}

}  // namespace
}  // namespace brokersim

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace brokersim;
  static const Scenario scenario = read_scenario({{.kind = DocumentNode::Kind::map}, {}, "broker"}, Audience::anyone);
  World world(scenario);
  serve::MessageStore store(world.cluster().ledger());
  wire::Frontage frontage(world.cluster());
  converse(world, frontage, store, std::string(data, data + size));
  world.cluster().forget_closed();
  if (!converse(world, frontage, store, polite_client).ends_with(channel_open_ok)) {
    std::abort();
  }
  return 0;
}
