#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "baselines/baseline.hpp"
#include "gpu/device.hpp"
#include "run/sampler.hpp"

namespace perfband {

/// What a test's cases are judged by.
struct Standard {
  Policy configured;
  std::vector<Policy> committed;  ///< The strictest of these and `configured` applies.
  std::optional<Baseline> baseline;
  std::optional<Baseline> base_baseline;
  bool recording = false;
  bool has_profile = true;
  bool has_base = false;
  std::string kind;
  double budget = 0;
};

struct RoundHooks {
  /// Nothing for a test that uses no GPU.
  std::function<std::optional<GpuCondition>()> gpu_condition;
  std::function<void(int rounds, std::size_t open_cases, std::size_t all_cases)> progress;
};

/// Takes rounds of the cases still in doubt until each has a verdict.
std::vector<CaseResult> judge_in_rounds(Sampler& sampler, const NameFilter& chosen,
                                        const Standard& standard, const RoundHooks& hooks);

}  // namespace perfband
