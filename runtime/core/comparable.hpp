#pragma once

#include <string>

#include "core/policy.hpp"

namespace perfband {

/// Whether its value is so much a second, for which either direction may be the better.
bool is_rate(const Case& measured);

/// Why two figures cannot be compared, naming both sides; "" if they can.
/// `old_side` is "the baseline" or "the base".
std::string incomparable_because(const Expectation& old, const Expectation& now,
                                 const std::string& old_side);

/// Why a case lacks a value that the policy gates; "" if it has them all.
std::string ungateable_because(const Case& measured, const Policy& policy);

/// "9.900 us at 1410 MHz is 13959 cycles"
std::string describe_cycles(double seconds, double clock_hz);

}  // namespace perfband
