#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "cards/device.hpp"
#include "judge/case.hpp"
#include "measure/sampler.hpp"

namespace perfband {

struct RoundHooks {
  /// Nothing for a test that uses no GPU.
  std::function<std::optional<GpuWatch>()> watch_gpu;
  std::function<void(int rounds, std::size_t open_cases, std::size_t all_cases)> progress;
};

/// Takes rounds of the cases that the judge asks for, until it has judged them all: in turns
/// where that helps and the programs can, and otherwise as whole processes.
std::vector<CaseJudgement> time_cases(Sides& sides, const NameFilter& chosen,
                                      const Situation& situation, const RoundHooks& hooks);

}  // namespace perfband
