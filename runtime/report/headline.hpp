#pragma once

#include <string>

#include "model/review.hpp"

namespace perfband {

// Neither line holds any text of the user's, so neither needs escaping.

/// "perfband gate failed: 1 not measured (1 absent); 2 regressed, 14 pass in 3 tests".
std::string verdict_line(const Review& review);

/// "2 changes loosen the gate; 3 others".
std::string diff_line(const BaselineDiff& diff);

}  // namespace perfband
