#pragma once

#include <vector>

#include "kernels/fatbin.hpp"
#include "model/case.hpp"
#include "model/launch.hpp"

namespace perfband {

/// Gives the kernels unique names and their metrics, sorted by name.
Measurement kernel_cases(const DeviceCode& code, const std::vector<DeclaredLaunch>& declared = {});

}  // namespace perfband
