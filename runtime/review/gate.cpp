#include "review/gate.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/parallel.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

using Kind = Finding::Kind;
using Names = std::set<std::string>;

Finding about(const TestResult& result, Kind kind, std::string message) {
  return {kind, result.test, result.profile, std::move(message)};
}

std::string run_called(const std::string& id) {
  return id.empty() ? "a run with no id" : "run '" + id + "'";
}

// Only a build folder can tell: a shard has no specs, and unpacking gives files new times.
std::string rebuilt_since(const TestTree& tree, const CollectedResult& item) {
  if (!std::filesystem::exists(tree.root() / "CMakeCache.txt") ||
      !std::filesystem::exists(tree.spec_path(item.result.test))) {
    return "";
  }
  const TestSpec spec = tree.spec(item.result.test);
  std::vector<std::string> words = spec.command;
  words.insert(words.end(), spec.arguments.begin(), spec.arguments.end());
  words.push_back(tree.spec_path(item.result.test));
  for (const Path file : words) {
    std::error_code no_file;
    if (file.is_absolute() && std::filesystem::is_regular_file(file, no_file) &&
        std::filesystem::last_write_time(file) > item.written) {
      return file.string() + " has changed since the test ran; run it again";
    }
  }
  return "";
}

std::optional<Finding> baseline_mismatch(const TestResult& result, const Path& folder) {
  const Path file = baseline_path(folder, result.profile, result.test);
  const auto baseline = load_baseline(file);
  if (baseline_digest(baseline) != result.baseline_digest) {
    return about(result, Kind::stale,
                 std::filesystem::exists(folder)
                     ? "it was judged against another baseline than " + file.string() +
                           "; run the test again"
                     : "it was judged against a baseline, but " + folder.string() +
                           " does not exist; name the baselines with --baselines");
  }
  if (!baseline || fails(result)) return std::nullopt;
  std::set<std::string_view> judged;
  for (const CaseResult& item : result.cases) judged.insert({item.name, item.replaces});
  for (const auto& [name, entry] : baseline->cases) {
    if (judged.count(name) == 0) {
      return about(result, Kind::partial, "it has no verdict for " + name + "; run the test again");
    }
  }
  return std::nullopt;
}

std::optional<Finding> staleness(const Collection& all, const CollectedResult& item,
                                 const std::string& run_id, bool run_id_given) {
  const TestResult& result = item.result;
  if (result.run_id != run_id) {
    return about(
        result, Kind::stale,
        fmt::format("it comes from {}, and {} {}; run the test again", run_called(result.run_id),
                    run_id_given ? "this is" : "the newest result from", run_called(run_id)));
  }
  // These fail for a reason of their own, which says more.
  if (!result.measured || result.partial || result.recording ||
      result.verdict == Verdict::skipped) {
    return std::nullopt;
  }
  try {
    const std::string rebuilt = run_id_given ? "" : rebuilt_since(all.trees[item.tree], item);
    if (!rebuilt.empty()) return about(result, Kind::stale, rebuilt);
    return baseline_mismatch(result, all.tests.at(result.test).baseline_dir);
  } catch (const Error& error) {
    return about(result, Kind::corrupt, error.what());
  }
}

void add_stale(const Collection& all, const GateOptions& options, std::vector<Finding>& findings) {
  if (all.results.empty()) return;
  const bool given = !options.run_id.empty();
  const auto newest = std::max_element(all.results.begin(), all.results.end(),
                                       [](auto& a, auto& b) { return a.written < b.written; });
  const std::string& run_id = given ? options.run_id : newest->result.run_id;
  const auto judge = [&](auto& item) { return staleness(all, item, run_id, given); };
  for (auto& found : map_in_parallel(all.results, judge)) {
    if (found) findings.push_back(std::move(*found));
  }
}

// Which tests left something, readable or not, and on which profiles.
class Coverage {
 public:
  explicit Coverage(const Collection& all) {
    for (const CollectedResult& item : all.results) {
      const TestResult& result = item.result;
      tests_.insert(result.test);
      (result.profile.empty() ? unplaced_ : by_profile_[result.profile]).insert(result.test);
    }
    for (const Finding& finding : all.findings) {
      tests_.insert(finding.test);
      unplaced_.insert(finding.test);
    }
  }

  [[nodiscard]] bool has(const std::string& test) const { return tests_.count(test) != 0; }
  /// A result with no profile fails already, and may be the one that is looked for.
  [[nodiscard]] bool has(const std::string& test, const std::string& profile) const {
    return unplaced_.count(test) != 0 || by_profile_.at(profile).count(test) != 0;
  }
  [[nodiscard]] const std::map<std::string, Names>& by_profile() const { return by_profile_; }

 private:
  Names tests_;
  Names unplaced_;
  std::map<std::string, Names> by_profile_;
};

// Why no test reads this baseline; "" if one does.
std::string orphaned_because(const Collection& all, const Path& file) {
  const auto test = all.tests.find(file.stem());
  if (test == all.tests.end()) {
    return "is a baseline with no test; restore the test, delete the file, or use `perfband "
           "rename`";
  }
  // Bundles from several builds each carry a copy of one file.
  const Path own = test->second.baseline_dir / file.parent_path().filename() / file.filename();
  if (own == file || (std::filesystem::exists(own) && read_file(own) == read_file(file))) return "";
  return "is outside the test's BASELINE_DIR, so nothing reads it; move it there, or delete it";
}

// The tests that have baselines on a profile. Baselines that no test reads become findings.
Names tests_with_baselines(const Collection& all, const std::string& profile,
                           std::vector<Finding>& findings) {
  Names tests;
  for (const Path& folder : all.baseline_dirs) {
    for (const auto& name : list_baseline_tests(folder, profile)) {
      const std::string cause = orphaned_because(all, folder / profile / (name + ".json"));
      if (cause.empty()) {
        tests.insert(name);
      } else {
        findings.push_back(
            {Kind::orphan, name, profile, fmt::format("{}/{}.json {}", profile, name, cause)});
      }
    }
  }
  return tests;
}

Names named_or_seen_profiles(const Collection& all, const GateOptions& options) {
  Names profiles(options.profiles.begin(), options.profiles.end());
  for (const CollectedResult& item : all.results) profiles.insert(item.result.profile);
  profiles.erase("");
  return profiles;
}

Names tests_of_same_kind(const Collection& all, const Names& examples) {
  std::set<TestKind> kinds;
  for (const auto& name : examples) kinds.insert(all.tests.at(name).kind);
  Names tests;
  for (const auto& [name, test] : all.tests) {
    if (kinds.count(test.kind) != 0) tests.insert(name);
  }
  return tests;
}

void add_profile_gaps(const Collection& all, const GateOptions& options,
                      std::vector<Finding>& findings) {
  const Coverage coverage(all);
  std::vector<std::string> seen;
  for (const auto& [profile, tests] : coverage.by_profile()) seen.push_back(profile);
  const bool named = !options.profiles.empty();
  const auto is_chosen = [&](const std::string& name) { return all.tests.at(name).chosen; };
  for (const auto& profile : named_or_seen_profiles(all, options)) {
    Names expected = tests_with_baselines(all, profile, findings);
    // Only orphans count on the others: hosted runners spread their shards over several models.
    if (named && std::count(options.profiles.begin(), options.profiles.end(), profile) == 0)
      continue;
    // A smoke tier may well leave a profile with nothing to run.
    if (!expected.empty() && std::none_of(expected.begin(), expected.end(), is_chosen)) continue;
    if (coverage.by_profile().count(profile) == 0) {
      findings.push_back({Kind::lost, "", profile,
                          "no result comes from this profile; see whether its job ran" +
                              (seen.empty() ? "" : ". Profiles seen: " + join(seen, ", "))});
      continue;
    }
    // A machine that is judged by pairs alone has no baselines to tell a lost shard by.
    if (expected.empty() && named) {
      expected = tests_of_same_kind(all, coverage.by_profile().at(profile));
    }
    for (const auto& name : expected) {
      if (is_chosen(name) && coverage.has(name) && !coverage.has(name, profile)) {
        findings.push_back({Kind::absent, name, profile,
                            "it left no result on this profile; see whether every shard ran"});
      }
    }
  }
}

}  // namespace

std::vector<Finding> unmeasured_results(const Collection& all) {
  std::vector<Finding> findings;
  for (const CollectedResult& item : all.results) {
    const TestResult& result = item.result;
    const auto add = [&](Kind kind, const std::string& message) {
      findings.push_back(about(result, kind, message));
    };
    const bool a_case_fails =
        fails(overall_verdict(result.cases, result.advisory), result.advisory);
    if (result.verdict == Verdict::skipped) {
      add(Kind::skipped, result.message.empty() ? "every case was skipped" : result.message);
    } else if (fails(result) && (!a_case_fails || !result.message.empty())) {
      add(Kind::error, result.message.empty() ? "the test failed" : result.message);
    } else if (result.recording) {
      add(Kind::recording, "it comes from updating the baselines; run ctest");
    } else if (result.partial) {
      add(Kind::partial, "PERFBAND_CASES left cases out; run the test without it");
    }
  }
  return findings;
}

std::vector<Finding> absent_results(const Collection& all) {
  const Coverage coverage(all);
  std::vector<Finding> findings;
  for (const auto& [name, test] : all.tests) {
    if (!test.chosen || coverage.has(name)) continue;
    findings.push_back(
        {Kind::absent, name, "", "it left no result; run it, or see whether every shard ran"});
  }
  return findings;
}

std::vector<Finding> gate_findings(const Collection& all, const GateOptions& options) {
  for (const auto& profile : options.profiles) check_name(profile, "profile");
  std::vector<Finding> findings;
  add_stale(all, options, findings);
  add_profile_gaps(all, options, findings);
  return findings;
}

std::vector<std::string> gate_notes(const Collection& all, const GateOptions& options) {
  std::vector<std::string> notes;
  if (options.run_id.empty() && !all.results.empty()) {
    notes.emplace_back(
        "No run id was given, so results left by an earlier run can pass. In CI, set "
        "PERFBAND_RUN_ID for both ctest and the gate.");
  }
  // These cannot fail: a build with no CUDA may rightly lack the tests of a GPU's profile.
  Names others;
  for (const Path& folder : all.baseline_dirs) {
    for (const auto& profile : list_profiles(folder)) others.insert(profile);
  }
  for (const auto& profile : named_or_seen_profiles(all, options)) others.erase(profile);
  std::vector<Finding> orphans;
  for (const auto& profile : others) tests_with_baselines(all, profile, orphans);
  if (!orphans.empty()) {
    notes.push_back(fmt::format(
        "No test of this build reads {}/{}.json{}. If a test was deleted, delete its baselines "
        "too. Only a profile that is named or has results can fail for this.",
        orphans[0].profile, orphans[0].test,
        orphans.size() == 1 ? "" : " or " + count_of(orphans.size() - 1, "other baseline")));
  }
  return notes;
}

}  // namespace perfband
