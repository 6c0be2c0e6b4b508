#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "judge/changes.hpp"
#include "model/retuning.hpp"

namespace perfband {

std::set<std::string> case_names(const Baseline& baseline);

/// The kernels of `after` that take the place of others.
std::map<std::string, Predecessors> retuned_cases(const Baseline& before, const Baseline& after);

/// How a kernel came to stand under another name, such as "kernel retuned".
const char* succession_of(const std::string& before, const std::string& now);

/// Where a retuned kernel is worse than one that it could as well have replaced.
std::vector<BaselineChange> losses_to_rivals(const Baseline& before, const Baseline& after,
                                             const std::string& name, const Predecessors& found);

std::vector<BaselineChange> instruction_rule_changes(const Policy& before, const Policy& after);

std::vector<BaselineChange> limit_changes(const Policy& before, const Policy& after);

/// The figures of a case that are past a limit, unless `earlier`, which may be null, had those
/// exceptions already.
std::vector<BaselineChange> new_exceptions(const Policy& before, const Expectation* earlier,
                                           const Policy& after, const std::string& name,
                                           const Expectation& expected);

}  // namespace perfband
