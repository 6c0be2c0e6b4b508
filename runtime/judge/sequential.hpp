#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/band.hpp"
#include "model/verdict.hpp"

namespace perfband {

/// How a series of figures, one from each fresh process or pair of processes, is judged.
/// docs/verdicts.md gives the reasons for each rule and its measured error rates.
enum class StoppingRule {
  exact,   ///< No noise, or no chance to rerun: the first figure decides.
  quiet,   ///< Host code alone. Interference only adds time, so one figure in the band passes.
  steady,  ///< GPU times and other values alone. Figures vote, and a first one inside passes.
  paired,  ///< Ratios to a partner or another case. Figures vote, and a pass needs a lead.
};

/// The figures of one gated value so far.
struct Series {
  StoppingRule rule = StoppingRule::steady;
  std::vector<double> values;
  double seconds = 0;  ///< Spent on them.
  bool out_of_budget = false;
  std::size_t suite_size = 1;  ///< More cases need more evidence for the same false-alarm rate.
};

/// A figure is worse past the band around `limit`, and better past the band around `target`.
/// They differ only where a change declares a slowdown or a gain against its base.
struct Bounds {
  double limit = 0;
  double target = 0;
  Band band;
};

Position position_of(double value, const Bounds& bounds);

/// pass, improved, regressed or unsteady; nothing while another process is needed.
std::optional<Verdict> decide(const Series& series, const Bounds& bounds);

/// Whether even the best figure is worse by more than a busy machine is known to explain.
bool is_past_any_machine(const Series& series, const Bounds& bounds);

/// Whether further rounds would not change a figure's best, or the budget allows none.
bool has_waited_enough(const Series& series);

/// Whether there are enough figures to record a baseline.
bool enough_to_record(const Series& series);

/// The figure that stands for the series in a baseline, and its 95% interval.
double estimate(const Series& series, Better better);
Interval estimate_interval(const Series& series, Better better);

/// The narrowest tolerance in which a baseline from this series would pass reliably.
double tolerance_needed(const Series& series, Better better);

}  // namespace perfband
