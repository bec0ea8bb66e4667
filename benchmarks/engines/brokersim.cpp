#include <deque>

#include "benchmarks/engines/workload.hpp"
#include "sim/engine/engine.hpp"

using namespace brokersim;

struct Model {
  struct Holder {
    explicit Holder(Model& owner) : model(owner), timer(owner.engine, Callback::to<&Holder::fire>(this)) {
      timer.set(model.work.delay());
    }
    void fire() { timer.set(model.engine.now() + model.work.delay()); }

    Model& model;
    Timer timer;
  };

  void arrive() {
    arrival.set(engine.now() + work.delay());
    if (++customers == 1) {
      departure.set(engine.now() + work.service());
    }
  }

  void depart() {
    if (--customers > 0) {
      departure.set(engine.now() + work.service());
    }
  }

  Workload work;
  Engine engine{};
  Timer arrival{engine, Callback::to<&Model::arrive>(this)};
  Timer departure{engine, Callback::to<&Model::depart>(this)};
  std::uint64_t customers = 0;
  std::deque<Holder> holders{};
};

int main(int /*count*/, char** arguments) {
  Model model{Workload(arguments)};
  while (model.holders.size() < model.work.pending) {
    model.holders.emplace_back(model);
  }
  if (model.work.pending == 0) {
    model.arrival.set(model.work.delay());
  }
  model.work.time([&] {
    while (model.engine.step(longest_span) && model.work.goes_on()) {
    }
    return to_seconds(model.engine.now());
  });
}
