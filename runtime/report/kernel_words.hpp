#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"

namespace perfband {

/// What changed in one kernel, the most harmful first, with the usual causes.
std::vector<std::string> explain_kernel(const Metrics& before, const Metrics& after);

/// The spills and stack of a kernel that has nothing to be compared with.
std::vector<std::string> explain_new_kernel(const Metrics& figures);

}  // namespace perfband
