#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/case.hpp"

namespace perfband {

/// A CUDA device as this process sees it, so after CUDA_VISIBLE_DEVICES.
struct Gpu {
  std::string name;  ///< "NVIDIA H100 80GB HBM3", with its MIG slice if it is one.
  std::string uuid;  ///< "GPU-..." or "MIG-...".
  std::string driver;
};

struct GpuProbe {
  std::optional<Gpu> gpu;
  std::string absence;  ///< Why there is no GPU, such as "no NVIDIA driver is installed".
};

/// Finds device 0, and creates no context on it. A broken driver is a RunFailure.
GpuProbe probe_gpu();

/// Every CUDA device that this process sees, in order; none where probe_gpu() finds none.
std::vector<Gpu> list_gpus();

struct GpuCondition {
  CardState state;
  std::string disturbance;  ///< What would spoil a measurement started now; "" if nothing known.
};

/// Call it while none of perfband's own benchmarks runs, so that a partner does not count.
GpuCondition gpu_condition(const Gpu& gpu);

/// The card's clocks, throttle reasons and other processes, or that they are unknown.
std::vector<std::string> describe_gpu_state(const Gpu& gpu);

}  // namespace perfband
