#pragma once

#include <set>
#include <string>
#include <vector>

namespace perfband {

/// Only the factor between the two figures counts, or their difference if one is zero.
struct AcceptedSlowdown {
  std::string case_name;
  std::string metric;  ///< Empty for the case's median or ratio.
  std::string unit;
  double from = 0;
  double to = 0;
};

/// What a change declares of one test, where there is no baseline that it could raise.
struct Acceptance {
  std::vector<AcceptedSlowdown> slower;
  std::set<std::string> uncompared;  ///< Cases for which the base gives no figure.

  [[nodiscard]] bool is_empty() const { return slower.empty() && uncompared.empty(); }
};

}  // namespace perfband
