#include "store/implied_step.hpp"

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace perfband {

double implied_step(const std::string& timer) {
  constexpr std::string_view graph = "-graph-";
  if (const auto at = timer.find(graph); at != std::string::npos) {
    const double calls = parse_number(timer.substr(at + graph.size())).value_or(1);
    return implied_step(timer.substr(0, at)) / std::max(1.0, calls);
  }
  if (starts_with(timer, "events") || ends_with(timer, "-timestamps") || timer == "sycl-events") {
    return 1.1e-6;
  }
  return timer == "cupti" ? 100e-9 : 0;
}

}  // namespace perfband
