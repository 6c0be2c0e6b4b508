// Tests whose program chooses its device. perfband's harness tells which, in
// runtime/harness/loop/own_device.cpp; for any other program, its results do.
#pragma once

#include <optional>
#include <string>

#include "cards/device.hpp"
#include "judge/situation.hpp"
#include "measure/sampler.hpp"

namespace perfband {

struct OwnDevice {
  std::string name;
  std::string driver;
  DeviceKind kind = DeviceKind::card;
  bool is_from_results = false;
};

/// At most one of the two devices.
struct DeviceAnswer {
  std::optional<Gpu> gpu{};
  std::optional<OwnDevice> own{};
  std::string absence{};  ///< Why there is neither.
};

/// The device of a GPU test. Where the program chooses it, this runs the program, and one that
/// does not tell is a RunFailure.
DeviceAnswer find_device(const Program& program);

/// From now on, a case that runs on any other device is an error.
void expect_device(const OwnDevice& device, Program& program);

/// Drops a partner that runs on another device. If the change has left a card for a software
/// driver, it is a RunFailure instead.
void match_devices(const OwnDevice& device, Sides& sides);

/// Throws RunFailure if results that would be filed under `gpu` name another vendor's device.
void refuse_other_vendor(const Gpu& gpu, const std::string& named);

}  // namespace perfband
