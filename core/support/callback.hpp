#pragma once

namespace brokersim {

/// A member function bound to its object: two words, and one indirect call.
class Callback {
 public:
  template <auto Method, typename Owner>
  static Callback to(Owner* owner) {
    return {owner, [](void* target) { (static_cast<Owner*>(target)->*Method)(); }};
  }

  void operator()() const { call_(owner_); }

 private:
  Callback(void* owner, void (*call)(void*)) : owner_(owner), call_(call) {}

  void* owner_;
  void (*call_)(void*);
};

}  // namespace brokersim
