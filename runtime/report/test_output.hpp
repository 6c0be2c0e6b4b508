#pragma once

#include <string>

#include "model/test_result.hpp"

namespace perfband {

/// The cases, worst first: verdict, name, baseline, measured, change and band, then their notes.
std::string case_table(const std::vector<CaseResult>& cases);

/// What a test prints: its verdict, the table, and what to do. `update_command` records it anew.
std::string test_output(const TestResult& result, const std::string& update_command);

/// The measured figures as the tags that CTest sends to CDash.
std::string cdash_measurements(const TestResult& result);

}  // namespace perfband
