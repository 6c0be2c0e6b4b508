#pragma once

#include <functional>
#include <string>

#include "model/test_result.hpp"
#include "run/settings.hpp"
#include "store/test_tree.hpp"

namespace perfband {

using Progress = std::function<void(const std::string&)>;

/// Measures and judges one test. It fills `result` as it goes, so that when it throws, the caller
/// can still write down which test and profile failed. It never writes a baseline.
void run_test(const TestTree& tree, const RunSettings& settings, const Progress& progress,
              TestResult& result);

}  // namespace perfband
