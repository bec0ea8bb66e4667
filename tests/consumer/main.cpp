#include <brokersim/brokersim.hpp>
#include <iostream>

int main(int /*count*/, char** arguments) {
  brokersim::Source scenario = brokersim::Source::from_file(arguments[1]);
  scenario.assign("publishers.api.count=500", "consumer");
  const brokersim::Json result = brokersim::run(scenario);
  std::cout << "processed " << result["messages"]["processed"] << " messages\n";
}
