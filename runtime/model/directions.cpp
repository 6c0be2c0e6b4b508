#include "model/directions.hpp"

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace perfband {

void refuse_rates(const Measurement& measurement, const char* options) {
  for (const Case& item : measurement.cases) {
    if (item.better || !ends_with(item.unit, "/s")) continue;
    throw RunFailure(R"('{}' is a rate ({}); add {}, or "better" to its entry)", item.name,
                     item.unit, options);
  }
}

std::string shared_direction_warning(const Measurement& measurement, Better better) {
  std::set<std::string> units;
  for (const Case& item : measurement.cases) {
    if (!item.better && item.unit != "s") units.insert(item.unit.empty() ? "no unit" : item.unit);
  }
  if (units.size() < 2) return "";
  return fmt::format(
      R"(one direction, {} is better, covers values in {}; give each entry its own "better")",
      name_of(better), join({units.begin(), units.end()}, ", "));
}

}  // namespace perfband
