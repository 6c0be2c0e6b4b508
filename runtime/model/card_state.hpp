#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <string>

namespace perfband {

/// A GPU's clocks and what held them down. Whatever is not known is absent.
struct CardState {
  std::optional<double> sm_mhz;
  std::optional<double> memory_mhz;
  std::optional<std::set<std::string>> clock_reasons;
  std::optional<double> processes{};  ///< The most with a context, perfband's own included.
};

/// Takes the later clocks and every reason, so that brief throttling still shows.
inline void merge_later(CardState& state, const CardState& later) {
  if (later.sm_mhz) state.sm_mhz = later.sm_mhz;
  if (later.memory_mhz) state.memory_mhz = later.memory_mhz;
  state.processes = std::max(state.processes, later.processes);
  if (!later.clock_reasons) return;
  if (!state.clock_reasons) state.clock_reasons.emplace();
  state.clock_reasons->insert(later.clock_reasons->begin(), later.clock_reasons->end());
}

/// The card through one round of one case.
struct CardRound {
  CardState before;  ///< Read by the runner, with no benchmark running.
  CardState during;  ///< Read by the benchmark.
  CardState during_base;
  std::string discarded_because;
};

}  // namespace perfband
