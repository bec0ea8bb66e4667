#include <ns3/core-module.h>

#include "benchmarks/engines/workload.hpp"

using ns3::NanoSeconds;
using ns3::Simulator;

struct Model {
  void count() {
    if (!work.goes_on()) {
      Simulator::Stop();
    }
  }

  void hold() {
    Simulator::Schedule(NanoSeconds(work.delay()), &Model::hold, this);
    count();
  }

  void arrive() {
    Simulator::Schedule(NanoSeconds(work.delay()), &Model::arrive, this);
    if (++customers == 1) {
      Simulator::Schedule(NanoSeconds(work.service()), &Model::depart, this);
    }
    count();
  }

  void depart() {
    if (--customers > 0) {
      Simulator::Schedule(NanoSeconds(work.service()), &Model::depart, this);
    }
    count();
  }

  Workload work;
  std::uint64_t customers = 0;
};

int main(int /*count*/, char** arguments) {
  Model model{Workload(arguments)};
  Simulator::SetScheduler(ns3::ObjectFactory("ns3::PriorityQueueScheduler"));
  for (std::size_t index = 0; index < model.work.pending; ++index) {
    Simulator::Schedule(NanoSeconds(model.work.delay()), &Model::hold, &model);
  }
  if (model.work.pending == 0) {
    Simulator::Schedule(NanoSeconds(model.work.delay()), &Model::arrive, &model);
  }
  model.work.time([] {
    Simulator::Run();
    return Simulator::Now().GetSeconds();
  });
  Simulator::Destroy();
}
