#pragma once

#include <string>
#include <vector>

#include "model/acceptance.hpp"
#include "model/baseline_diff.hpp"
#include "model/test_result.hpp"

namespace perfband {

/// A base's figure after all the slowdowns that were accepted since.
double after_accepted(const std::vector<AcceptedSlowdown>& slower, const std::string& case_name,
                      const std::string& metric, double base);

/// Adds what fails the result and no baseline can declare. Of two machines, the worse counts.
void accept_what_failed(const TestResult& result, Acceptance& acceptance);

/// Whether the test was measured on a machine with no baselines, and no base gave it a figure.
bool is_uncompared(const TestResult& result);
std::set<std::string> uncompared_cases(const TestResult& result);

/// As lines of the baseline diff, less the test and the file.
std::vector<BaselineChange> changes_in(const Acceptance& acceptance);

}  // namespace perfband
