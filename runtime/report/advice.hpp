#pragma once

#include <set>
#include <string>

#include "model/test_result.hpp"

namespace perfband {

/// What a user should do about a result, in the order in which to do it.
enum class NextStep {
  pair,            ///< No reference told the machine from the code.
  pair_with_main,  ///< This machine has no baselines.
  keep_reference,  ///< It has none, though nothing was in doubt this time.
  look_at_shared,  ///< The partner never came near its record.
  run_again,
  steady_it,  ///< A figure is noisier than its band.
  explain,
  accept,  ///< There is no baseline to raise.
  record_compiler,
  record_profile,
  record_slowdown,
  record_cases,
  record_gain,
};

/// Whether the step is to run `perfband against`.
constexpr bool pairs(NextStep step) { return step <= NextStep::keep_reference; }
/// Whether it changes a baseline.
constexpr bool records(NextStep step) {
  return step == NextStep::look_at_shared || step >= NextStep::record_compiler;
}

/// An update records all of a test's cases, so none is advised while it would store noise.
std::set<NextStep> next_steps(const TestResult& result);

/// The step in words. Where a command follows, the sentence lacks its end.
const char* advice_on(NextStep step);

}  // namespace perfband
