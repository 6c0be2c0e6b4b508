#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "model/review.hpp"

namespace perfband {

struct GateOptions {
  std::vector<std::string> profiles;  ///< Each must have left results. Empty: those seen.
  std::string run_id;
};

/// A report, which shows what is lacking and fails only for failing results.
struct NoGate {
  bool expects_all = true;  ///< Otherwise it asks what the last run did, not what it left out.
};

/// A CI run of some tests or cases only, which must still have measured those.
struct FilteredRun {
  bool filters_cases = false;
};

using GateScope = std::variant<NoGate, GateOptions, FilteredRun>;

struct ExpectedTest {
  TestKind kind = TestKind::unknown;
  bool chosen = false;  ///< It has the labels asked for.
};

/// The baseline that a result should have been judged by, as it is now.
struct PresentBaseline {
  std::string file;
  std::string absent_folder;  ///< The folder of all profiles, if it does not exist.
  std::string digest;
  std::vector<std::string> cases;
};

struct ResultEvidence {
  const TestResult* result = nullptr;
  bool is_newest = false;
  std::string changed_file{};  ///< One of its test's that is newer than it.
  std::optional<PresentBaseline> baseline{};
  std::string unreadable{};  ///< Why those two are not known.
};

struct BaselineFile {
  enum class Reader { its_test, no_test, another_folder };
  std::string profile;
  std::string test;
  Reader reader = Reader::its_test;
  std::string path{};  ///< In the repository, where only a base build knows of the file.
};

/// The tests that may pass with nothing to be compared with.
struct ExcusedTests {
  bool all = false;             ///< The change adopts the check, or the run guards no change.
  std::set<std::string> added;  ///< The base lacks them, and none of its own is gone.
  std::map<std::string, std::set<std::string>> accepted;  ///< Each with the cases that were.
};

/// What only a CI service knows of a run.
struct JobEvidence {
  std::vector<Finding> findings;
  /// These fail the check too, but are shown only where nothing else tells why it failed.
  std::vector<Finding> symptoms;
  /// The remaining baselines of tests that the base has in that place, and the change does not.
  std::vector<BaselineFile> left_behind;
  ExcusedTests excused;
};

/// All that the required check goes by.
struct GateEvidence {
  bool has_trees = false;  ///< A build, a bundle or a shard was found.
  std::vector<std::string> labels;
  std::map<std::string, ExpectedTest> tests;
  std::vector<ResultEvidence> results;
  std::vector<Finding> unreadable;
  std::vector<BaselineFile> baselines;
  JobEvidence jobs;
};

/// The outcome, the findings and the notes of a review.
Review judge_gate(const GateEvidence& evidence, const GateScope& scope);

}  // namespace perfband
