// The smallest difference that a timer shows, which is a case's default FLOOR.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace perfband::harness {

/// NVIDIA's event times cluster on steps of 1.024 us, and one step has to stay inside. The other
/// APIs may read that same clock, whatever they say of their ticks.
constexpr double event_step = 1.1e-6;
/// CUPTI's steps are 32 ns, and a duration is the difference of two of them.
constexpr double cupti_step = 100e-9;

/// For a clock whose ticks are that far apart.
inline double step_for_ticks(double seconds) { return std::max(event_step, seconds * 1.05); }

/// Dawn clears the low bits of each timestamp, unless its timestamp_quantization is off.
constexpr std::uint64_t dawn_ticks = 65536;

inline bool are_rounded_by_dawn(const std::vector<std::uint64_t>& stamps) {
  const auto is_rounded = [](std::uint64_t stamp) { return stamp % dawn_ticks == 0; };
  const auto is_given = [](std::uint64_t stamp) { return stamp != 0; };
  return std::all_of(stamps.begin(), stamps.end(), is_rounded) &&
         std::any_of(stamps.begin(), stamps.end(), is_given);
}

/// SYCL's CUDA and HIP adapters count milliseconds in a float from the process's start, so their
/// ticks grow. This gives the seconds between those, or 0 if the nanoseconds are from another
/// clock.
inline double float_tick_seconds(const std::vector<std::uint64_t>& stamps) {
  float latest = 0;
  for (const std::uint64_t stamp : stamps) {
    const auto milliseconds = static_cast<float>(static_cast<double>(stamp) / 1e6);
    if (std::abs(milliseconds * 1e6 - static_cast<double>(stamp)) > 1) return 0;
    latest = std::max(latest, milliseconds);
  }
  return (std::nextafter(latest, HUGE_VALF) - latest) * 1e-3;
}

}  // namespace perfband::harness
