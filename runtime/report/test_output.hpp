#pragma once

#include <functional>
#include <string>

#include "model/test_result.hpp"

namespace perfband {

/// The command that records the test: beside the same partner, or from nothing.
enum class Update { as_paired, anew };
using UpdateCommand = std::function<std::string(Update)>;

/// The cases, worst first: verdict, name, baseline, measured, change and band, then their notes.
std::string case_table(const std::vector<CaseResult>& cases);

/// What a test prints: its verdict, the table, and what to do.
std::string test_output(const TestResult& result, const UpdateCommand& update_command);

/// The measured figures as the tags that CTest sends to CDash.
std::string cdash_measurements(const TestResult& result);

}  // namespace perfband
