#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/test_result.hpp"
#include "store/test_tree.hpp"

namespace perfband {

struct RecordingListener {
  std::function<void(const ListedTest&)> begins;
  /// What a slow test is doing, every few seconds.
  std::function<void(const std::string&)> progresses;
  /// A test that left no result of this run ends as not measured, with the cause.
  std::function<void(const ListedTest&, const TestResult&)> ends;
};

/// Measures the tests for an update, through CTest so that their launcher, fixtures and properties
/// apply. Each begins and ends once, one after the other.
void record_tests(const std::string& ctest, const TestTree& tree,
                  const std::vector<ListedTest>& tests, const RecordingListener& listener);

}  // namespace perfband
