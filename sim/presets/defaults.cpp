#include "sim/presets/defaults.hpp"

namespace brokersim {

Node with_client_defaults(const Source& source, std::vector<std::string>& /*notes*/) {
  for (const Node& list : source.document().items) {
    for (const Node& client : list.items) {
      for (const Node* given : {client.find("client"), client.find("spring_config")}) {
        if (given != nullptr) {
          throw given->error(given->key + ": client presets are not modelled");
        }
      }
    }
  }
  return source.document();
}

}  // namespace brokersim
