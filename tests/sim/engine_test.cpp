#include <gtest/gtest.h>

#include <deque>
#include <map>

#include "core/support/hash.hpp"
#include "core/support/sequence_map.hpp"
#include "sim/engine/deadline.hpp"
#include "sim/world/ledger/histogram.hpp"

namespace brokersim::test {
namespace {

using Firings = std::vector<std::pair<Time, int>>;

template <typename Kind>
struct Probe {
  Probe(Engine& clock, Firings& log, int number)
      : engine(clock), firings(log), id(number), timer(clock, Callback::to<&Probe::fire>(this)) {}
  void fire() { firings.emplace_back(engine.now(), id); }

  Engine& engine;
  Firings& firings;
  int id;
  Kind timer;
};

TEST(Engine, FiresInTimeOrderWithTiesInTheOrderOfSetting) {
  Engine engine;
  Firings firings;
  Firings expected;
  std::deque<Probe<Timer>> probes;
  for (int id = 0; id < 3000; ++id) {
    const std::uint64_t bits = mix(1, static_cast<std::uint64_t>(id));
    const Time due = engine.now() + static_cast<Time>((bits % 8) << (bits >> 60U) * 2);
    probes.emplace_back(engine, firings, id).timer.set(due);
    if (id % 7 == 0) {
      probes.back().timer.cancel();
    } else {
      expected.emplace_back(due, id);
    }
    if (id % 3 == 0) {
      engine.step(engine.now() + 50);
    }
  }
  while (engine.has_work()) {
    engine.step(day);
  }
  std::sort(expected.begin(), expected.end());
  EXPECT_EQ(firings, expected);
}

TEST(RadixHeap, KeepsTheOrderAsItGrowsAndShrinks) {
  struct Event {
    Time time;
    std::uint64_t id;
    void prefetch() const {}
  };
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    RadixHeap<Event> heap;
    std::multimap<Time, std::uint64_t> expected;
    Time now = 0;
    for (std::uint64_t step = 0; step < 3000; ++step) {
      const std::uint64_t luck = mix(seed, step);
      if (expected.empty() || luck % 100 < mix(~seed, step / 150) % 100) {
        const Time time = now + static_cast<Time>((luck >> 14U) >> (50 - mix(luck, 0) % (seed + 1)));
        heap.push(time, step);
        expected.emplace(time, step);
        continue;
      }
      now = expected.begin()->first;
      ASSERT_EQ(heap.next_time(), now);
      ASSERT_EQ(heap.pop().id, expected.extract(expected.begin()).mapped());
    }
  }
}

TEST(Engine, BackgroundTimersFireButAreNoWork) {
  Engine engine;
  Firings firings;
  Probe<Timer> probe(engine, firings, 1);
  probe.timer.set_background(true);
  probe.timer.set(5);
  EXPECT_FALSE(engine.has_work());
  EXPECT_FALSE(engine.step(4));
  EXPECT_TRUE(engine.step(5));
  EXPECT_EQ(firings, (Firings{{5, 1}}));
}

TEST(Engine, ADeadlineFiresOnlyAtItsLastSetting) {
  Engine engine;
  Firings firings;
  Probe<Deadline> probe(engine, firings, 1);
  probe.timer.set(10);
  probe.timer.set(never);
  EXPECT_FALSE(engine.has_work());
  probe.timer.set(30);
  while (engine.step(100)) {
  }
  EXPECT_EQ(firings, (Firings{{30, 1}}));
}

TEST(SequenceMap, BehavesLikeAnOrderedMap) {
  SequenceMap<int> map;
  std::map<std::uint64_t, int> model;
  std::uint64_t last_key = 0;
  for (int step = 0; step < 20000; ++step) {
    const std::uint64_t bits = mix(2, static_cast<std::uint64_t>(step));
    if (bits % 4 == 0) {
      last_key += 1 + (bits >> 8U) % 2;
      map.append(last_key, step);
      model[last_key] = step;
      continue;
    }
    const std::uint64_t key = last_key + 1 - std::min(last_key, (bits >> 8U) % 20);
    const auto wanted = model.extract(key);
    ASSERT_EQ(map.take(key), wanted.empty() ? std::nullopt : std::optional(wanted.mapped()));
    ASSERT_EQ(map.size(), model.size());
  }
}

TEST(Histogram, QuantilesAreWithinHalfAPercent) {
  Histogram histogram;
  for (Time value = 1; value <= 100000; ++value) {
    histogram.add(value * microsecond);
  }
  const std::vector<Time> found = histogram.quantiles(std::array{0.5, 0.99});
  EXPECT_NEAR(to_milliseconds(found[0]), 50, 0.25);
  EXPECT_NEAR(to_milliseconds(found[1]), 99, 0.5);
}

TEST(Histogram, CountsValuesBelowAllEarlierOnes) {
  Histogram histogram;
  for (Time value = 100000; value >= 1; --value) {
    histogram.add(value * microsecond);
  }
  EXPECT_EQ(histogram.size(), 100000);
  EXPECT_NEAR(to_milliseconds(histogram.quantiles(std::array{0.25})[0]), 25, 0.125);
}

}  // namespace
}  // namespace brokersim::test
