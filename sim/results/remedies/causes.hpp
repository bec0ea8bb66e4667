#pragma once

#include "sim/results/remedies/remedy.hpp"
#include "sim/world/world.hpp"

/// The remedies for a run that has ended.
namespace brokersim::remedies {

struct Prevention {
  Remedy remedy;
  /// The earliest of the messages that the patch would save; null if it would save none that had this fate and cause.
  const Totals::Casualties* example = nullptr;
};

/// What would prevent this cause, in every queue and client that met it.
Prevention prevention_of(const World& world, Fate fate, Cause cause);
/// The same, unless that patch would not save the messages of this kind in this queue.
Remedy remedy_for(const World& world, Fate fate, Cause cause, std::uint32_t kind, Account account);

/// What would end the loop of a message of this kind in this queue.
Remedy remedy_for_loop(const World& world, std::uint32_t kind, Account account);
/// What would keep a consumer at work.
Remedy remedy_for(const World& world, const Consumer& consumer, const Departure& departure);

}  // namespace brokersim::remedies
