#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "cards/sightings.hpp"
#include "harness/cuda/card.hpp"
#include "model/case.hpp"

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

/// The card from before a round until after it.
class GpuWatch {
 public:
  /// Make it while none of perfband's own benchmarks runs, so that all it finds are strangers.
  /// `sightings` lasts from round to round.
  GpuWatch(const Gpu& gpu, Sightings& sightings);

  [[nodiscard]] const CardState& state_before() const { return state_; }
  /// How throttling would spoil a measurement started then; "" if nothing is known to.
  [[nodiscard]] const std::string& throttling() const { return throttling_; }

  /// How many processes were there already, and how many strangers may have done work since.
  [[nodiscard]] std::size_t neighbours() const { return neighbours_.size(); }
  [[nodiscard]] unsigned busy_neighbours() const;

 private:
  card::Monitor monitor_;
  std::vector<card::Process> neighbours_;
  Sightings sightings_;
  std::chrono::system_clock::time_point since_;
  CardState state_;
  std::string throttling_;
};

/// The card's clocks, throttle reasons and other processes, or that they are unknown.
std::vector<std::string> describe_gpu_state(const Gpu& gpu);

}  // namespace perfband
