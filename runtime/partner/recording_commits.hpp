#pragma once

#include <string>
#include <vector>

#include "base/name_filter.hpp"
#include "store/test_tree.hpp"

namespace perfband {

struct RecordingCommit {
  std::string id;
  std::vector<std::string> tests;
};

/// For each chosen test, the last commit that changed its figures for this machine. Tests that
/// have none go with the last of those. Throws Error if no test has one.
std::vector<RecordingCommit> recording_commits(const TestTree& tree, const NameFilter& chosen);

}  // namespace perfband
