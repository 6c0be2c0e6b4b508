#pragma once

#include <string>

#include "measure/sampler.hpp"
#include "model/explanation.hpp"

namespace perfband {

/// One case of a process. Throws RunFailure if it has no figure.
Case case_named(const std::string& name, Measurement measurement);

/// Runs both sides in alternation under Linux perf. They must be narrowed to that one case.
HostExplanation profile_sides(const Sides& sides, const std::string& name);

}  // namespace perfband
