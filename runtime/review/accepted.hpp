#pragma once

#include <set>
#include <string>

#include "model/baseline_diff.hpp"
#include "review/snapshot.hpp"

namespace perfband {

/// Adds the acceptances among the changed files to the diff.
void add_acceptances(const Snapshot& base, const Snapshot& head,
                     const std::set<std::string>& changed, BaselineDiff& diff);

}  // namespace perfband
