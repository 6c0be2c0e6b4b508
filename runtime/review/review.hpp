#pragma once

#include <optional>
#include <string>
#include <vector>

#include "review/diff.hpp"
#include "review/gate.hpp"

namespace perfband {

/// With `gate`, the outcome is the required check's.
Review review_results(const CollectOptions& options, const std::optional<GateOptions>& gate);

}  // namespace perfband
