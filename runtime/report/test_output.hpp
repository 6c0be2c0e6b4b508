#pragma once

#include <functional>
#include <string>

#include "model/test_result.hpp"
#include "report/advice.hpp"

namespace perfband {

/// The command that takes a step, or "" if there is none.
using StepCommand = std::function<std::string(NextStep, const TestResult&)>;

/// A step in words, and its command. Empty if it needs a command, and there is none.
std::string advice_text(NextStep step, const TestResult& result, const StepCommand& command_for);

/// The cases, worst first: verdict, name, baseline, measured, change and band, then their notes.
std::string case_table(const std::vector<CaseResult>& cases);

/// What a test prints: its verdict, the table, and what to do.
std::string test_output(const TestResult& result, const StepCommand& command_for);

/// The measured figures as the tags that CTest sends to CDash.
std::string cdash_measurements(const TestResult& result);

}  // namespace perfband
