#include <systemc>

#include "benchmarks/engines/workload.hpp"

using namespace sc_core;

struct Model : sc_module {
  SC_HAS_PROCESS(Model);

  Model(const sc_module_name& name, char** arguments) : sc_module(name), work(arguments) {
    SC_METHOD(hold);
    sensitive << holds;
    dont_initialize();
    SC_METHOD(arrive);
    sensitive << arrival;
    dont_initialize();
    SC_METHOD(depart);
    sensitive << departure;
    dont_initialize();
  }

  void count() {
    if (!work.goes_on()) {
      sc_pause();
    }
  }

  void hold() {
    holds.notify(sc_time::from_value(work.delay()));
    count();
  }

  void arrive() {
    arrival.notify(sc_time::from_value(work.delay()));
    if (++customers == 1) {
      departure.notify(sc_time::from_value(work.service()));
    }
    count();
  }

  void depart() {
    if (--customers > 0) {
      departure.notify(sc_time::from_value(work.service()));
    }
    count();
  }

  Workload work;
  sc_event_queue holds;
  sc_event arrival;
  sc_event departure;
  std::uint64_t customers = 0;
};

int sc_main(int /*count*/, char** arguments) {
  sc_set_time_resolution(1, SC_NS);
  Model model("model", arguments);
  for (std::size_t index = 0; index < model.work.pending; ++index) {
    model.holds.notify(sc_time::from_value(model.work.delay()));
  }
  if (model.work.pending == 0) {
    model.arrival.notify(sc_time::from_value(model.work.delay()));
  }
  model.work.time([] {
    sc_start();
    return sc_time_stamp().to_seconds();
  });
  return 0;
}
