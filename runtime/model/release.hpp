#pragma once

#include <optional>
#include <string>
#include <vector>

namespace perfband {

/// Of `profiles`, the latest CUDA release before `profile`, or else the first after it. Nothing
/// unless they are named like "nvcc-13.0".
std::optional<std::string> neighbouring_release(const std::string& profile,
                                                const std::vector<std::string>& profiles);

}  // namespace perfband
