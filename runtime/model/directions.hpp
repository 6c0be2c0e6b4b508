#pragma once

#include <string>

#include "model/case.hpp"

// For the values that are not times, and state no direction of their own.
namespace perfband {

/// For a value of so much a second, a wrong guess at the direction would pass every slowdown as a
/// gain. Throws RunFailure; `options` names the ways to state it.
void refuse_rates(const Measurement& measurement, const char* options);

/// Warns if the test's direction covers values of several units; "" if not.
std::string shared_direction_warning(const Measurement& measurement, Better better);

}  // namespace perfband
