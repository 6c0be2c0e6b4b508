// What the Vulkan, WebGPU and SYCL headers share. The manual is docs/devices.md.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "perfband/close.hpp"
#include "perfband/family.hpp"
#include "perfband/registration.hpp"

namespace perfband {

/// Says that the machine has no device for this program. The test is skipped, and fails under
/// PERFBAND_STRICT. In a run by hand, it throws std::runtime_error.
[[noreturn]] void no_device(const std::string& why);

/// The cache is never flushed: each sample finds it as the one before, or `set_up`, left it.
template <typename SetUp>
struct DeviceOptions {
  /// Untimed work before every call of the body, such as restoring an input that it overwrites.
  SetUp set_up;
  /// Called once, after the last sample has finished. False makes the case an error.
  std::function<bool()> check;

  /// What one call of the body moves and computes; they add `bytes_per_second` and `flops`.
  std::size_t bytes = 0;
  double flops = 0;

  /// Sampling ends at `samples`, or once `max_seconds` of wall time have passed and there are
  /// three. The warm-up before it calls the body at least once.
  int samples = 100;
  double max_seconds = 0.05;
  double warm_up_seconds = 0.01;
};

}  // namespace perfband
