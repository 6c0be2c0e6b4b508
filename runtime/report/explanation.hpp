#pragma once

#include <string>

#include "model/explanation.hpp"

namespace perfband {

/// What `perfband explain` prints. `partner` is "reference" or "base".
std::string explanation_text(const HostExplanation& explanation, const std::string& partner);
std::string explanation_text(const GpuExplanation& explanation, const std::string& partner);

}  // namespace perfband
