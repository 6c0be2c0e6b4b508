#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/baseline.hpp"
#include "model/baseline_diff.hpp"

namespace perfband {

/// What changed between two versions of one file. Leaves `test`, `profile` and `file` empty.
std::vector<BaselineChange> changes_between(const Baseline& before, const Baseline& after);

/// Whether `name` is `family` or one of its cases: "gemm/64" or "gemm<8> [sm_90]" for "gemm".
bool is_in_family(const std::string& name, const std::string& family);

/// New name to old, for cases that are new and hold just what one case that is gone held.
std::map<std::string, std::string> renamed_cases(const Baseline& before, const Baseline& after);

}  // namespace perfband
