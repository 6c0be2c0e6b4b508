#pragma once

#include <string>

namespace perfband {

/// The step of a timer whose baseline or harness states none, as those of earlier releases do not.
/// It covers just the timers that those had, and must never change.
double implied_step(const std::string& timer);

}  // namespace perfband
