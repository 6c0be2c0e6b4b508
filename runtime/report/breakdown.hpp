#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"

namespace perfband {

/// What changed in a case's GPU work, most telling first: "reduce_final: 1 launch to 3".
std::vector<std::string> explain_breakdown(const std::vector<Activity>& before,
                                           const std::vector<Activity>& after);

}  // namespace perfband
