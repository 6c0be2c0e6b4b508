#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/basis.hpp"
#include "judge/gated_value.hpp"

namespace perfband {

using Readings = std::vector<const Reading*>;

/// The readings of a case that count.
struct SortedReadings {
  Readings as_built;  ///< There is at least one.
  Readings on_copies;
  double seconds = 0;  ///< Charged to the budget.
  bool are_paired = false;
};

/// The candidate over its partner, in the median for an empty `metric`.
double ratio_in(const Reading& reading, const std::string& metric);

/// Gathers the evidence on each gated figure of a case. Its median comes first, if it has one.
std::vector<GatedValue> gated_values(const Situation& situation, const CaseBasis& basis,
                                     const SortedReadings& readings,
                                     const std::optional<Expectation>& committed);

}  // namespace perfband
