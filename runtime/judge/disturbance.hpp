#pragma once

#include <optional>
#include <vector>

#include "judge/basis.hpp"

namespace perfband {

/// How the machine spoiled a reading, if it did.
std::optional<reason::Disturbance> disturbance_in(const Reading& reading,
                                                  const Situation& situation,
                                                  const CaseBasis& basis, bool is_paired);

/// Whether the change had the higher clock in every pair, as one does that draws less power. Such
/// pairs count after all.
bool is_lasting_gain_in_clock(const std::vector<std::optional<reason::Disturbance>>& discards);

}  // namespace perfband
