#pragma once

#include "judge/test.hpp"
#include "model/test_result.hpp"

namespace perfband {

/// The result with its reasons put into words. `against` is what its test was paired with.
CaseResult worded(CaseJudgement judged, Against against);

/// Fills in the verdict and the cases of `result`, with their reasons in words. `remarks` are what
/// measuring had to say.
void write_down(TestJudgement judged, const Reasons& remarks, Against against, TestResult& result);

}  // namespace perfband
