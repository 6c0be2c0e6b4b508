#include "model/baseline.hpp"

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace perfband {

std::string describe(const Expectation& expected) {
  std::vector<std::string> parts;
  if (expected.median) parts.push_back(format_quantity(*expected.median, expected.unit));
  if (expected.ratio) parts.push_back(format_number(*expected.ratio) + "x");
  for (const auto& [name, value] : expected.metrics) {
    parts.push_back(name + " " + format_number(value));
  }
  return join(parts, ", ");
}

}  // namespace perfband
