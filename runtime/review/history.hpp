#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/history.hpp"
#include "os/files.hpp"

namespace perfband {

/// Follows renames of the test and its cases. `case_name` is a case, a family, or "" for all.
History baseline_history(const Path& folder, const std::string& test, const std::string& case_name,
                         const std::vector<std::string>& profiles);

}  // namespace perfband
