#pragma once

#include <optional>

#include "judge/basis.hpp"

namespace perfband {

/// How the machine spoiled a reading, if it did.
std::optional<reason::Disturbance> disturbance_in(const Reading& reading,
                                                  const Situation& situation,
                                                  const CaseBasis& basis, bool is_paired);

}  // namespace perfband
