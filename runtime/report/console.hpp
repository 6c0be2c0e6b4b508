#pragma once

#include <string>

#include "model/edit_plan.hpp"
#include "model/history.hpp"
#include "model/review.hpp"
#include "report/test_output.hpp"

namespace perfband {

/// The verdict and all that needs attention. `whole` adds the other changes and the list of tests.
std::string terminal_report(const Review& review, bool whole);

/// The few lines that end a local ctest run. `more` is the command that shows the rest.
std::string summary_report(const Review& review, const std::string& more,
                           const StepCommand& command_for);

/// GitHub workflow commands, within its limit of 10 errors and 10 warnings a step.
std::string annotations_report(const Review& review);

std::string history_table(const History& history);

/// Each file's changes, then the notes and what was refused.
std::string plan_text(const EditPlan& plan);

}  // namespace perfband
