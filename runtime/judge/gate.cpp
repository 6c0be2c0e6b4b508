#include "judge/gate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "judge/acceptance.hpp"
#include "model/reason.hpp"
#include "model/release.hpp"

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

std::optional<Finding> baseline_mismatch(const TestResult& result, const PresentBaseline& now) {
  if (now.digest != result.baseline_digest) {
    return about(
        result, Kind::stale,
        now.absent_folder.empty()
            ? "it was judged against another baseline than " + now.file + "; run the test again"
            : "it was judged against a baseline, but " + now.absent_folder +
                  " does not exist; name the baselines with --baselines");
  }
  if (fails(result)) return std::nullopt;
  std::set<std::string_view> judged;
  for (const CaseResult& item : result.cases) judged.insert({item.name, item.replaces});
  for (const std::string& name : now.cases) {
    if (judged.count(name) == 0) {
      return about(result, Kind::partial, "it has no verdict for " + name + "; run the test again");
    }
  }
  return std::nullopt;
}

std::optional<Finding> staleness(const ResultEvidence& item, const std::string& run_id,
                                 bool run_id_given) {
  const TestResult& result = *item.result;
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
  if (!run_id_given && !item.changed_file.empty()) {
    return about(result, Kind::stale,
                 item.changed_file + " has changed since the test ran; run it again");
  }
  if (!item.baseline) return about(result, Kind::corrupt, item.unreadable);
  return baseline_mismatch(result, *item.baseline);
}

void add_stale(const GateEvidence& all, const GateOptions& options,
               std::vector<Finding>& findings) {
  std::string run_id = options.run_id;
  for (const ResultEvidence& item : all.results) {
    if (item.is_newest && options.run_id.empty()) run_id = item.result->run_id;
  }
  for (const ResultEvidence& item : all.results) {
    if (auto found = staleness(item, run_id, !options.run_id.empty())) findings.push_back(*found);
  }
}

// Which tests left something, readable or not, and on which profiles.
class Coverage {
 public:
  explicit Coverage(const GateEvidence& all, const std::vector<std::string>& named = {}) {
    for (const ResultEvidence& item : all.results) {
      const TestResult& result = *item.result;
      tests_.insert(result.test);
      (result.profile.empty() ? unplaced_ : by_profile_[result.profile]).insert(result.test);
    }
    for (const Finding& finding : all.unreadable) {
      tests_.insert(finding.test);
      unplaced_.insert(finding.test);
    }
    for (const auto& [profile, tests] : std::map(by_profile_)) {
      const std::string machine = machine_of(profile);
      const auto is_named = [&](auto& name) {
        return std::count(named.begin(), named.end(), name) != 0;
      };
      if (machine != profile && !(is_named(machine) && is_named(profile))) stand_in(tests, machine);
    }
  }

  [[nodiscard]] bool has(const std::string& test) const { return tests_.count(test) != 0; }
  /// A result with no profile fails already, and may be the one that is looked for.
  [[nodiscard]] bool has(const std::string& test, const std::string& profile) const {
    return unplaced_.count(test) != 0 || by_profile_.at(profile).count(test) != 0;
  }
  [[nodiscard]] const std::map<std::string, Names>& by_profile() const { return by_profile_; }

 private:
  // A compiler's results count for its machine, unless the first compiler was run there too.
  void stand_in(const Names& tests, const std::string& machine) {
    Names& own = by_profile_[machine];
    const auto ran_twice = [&](const std::string& test) { return own.count(test) != 0; };
    if (std::none_of(tests.begin(), tests.end(), ran_twice)) own.insert(tests.begin(), tests.end());
  }

  Names tests_;
  Names unplaced_;
  std::map<std::string, Names> by_profile_;
};

// The tests that have baselines on a profile. Baselines that no test reads become findings.
Names tests_with_baselines(const GateEvidence& all, const std::string& profile,
                           std::vector<Finding>& findings) {
  Names tests;
  for (const BaselineFile& file : all.baselines) {
    if (file.profile != profile) continue;
    if (file.reader == BaselineFile::Reader::its_test) {
      tests.insert(file.test);
      continue;
    }
    const char* cause = file.reader == BaselineFile::Reader::no_test
                            ? "is a baseline with no test; restore the test, delete the file, or "
                              "use `perfband rename`"
                            : "is outside the test's BASELINE_DIR, so nothing reads it; move it "
                              "there, or delete it";
    findings.push_back({Kind::orphan, file.test, profile,
                        fmt::format("{}/{}.json {}", profile, file.test, cause)});
  }
  return tests;
}

Names named_or_seen_profiles(const GateEvidence& all, const GateOptions& options) {
  Names profiles(options.profiles.begin(), options.profiles.end());
  for (const ResultEvidence& item : all.results) profiles.insert(item.result->profile);
  profiles.erase("");
  return profiles;
}

Names tests_of_same_kind(const GateEvidence& all, const Names& examples) {
  std::set<TestKind> kinds;
  for (const auto& name : examples) kinds.insert(all.tests.at(name).kind);
  Names tests;
  for (const auto& [name, test] : all.tests) {
    if (kinds.count(test.kind) != 0) tests.insert(name);
  }
  return tests;
}

void add_profile_gaps(const GateEvidence& all, const GateOptions& options,
                      std::vector<Finding>& findings) {
  const Coverage coverage(all, options.profiles);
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

bool is_excused(const TestResult& result, const ExcusedTests& excused) {
  if (!is_uncompared(result) || result.recording) return false;
  if (excused.all || excused.added.count(result.test) != 0) return true;
  const auto accepted = excused.accepted.find(result.test);
  const Names cases = uncompared_cases(result);
  return accepted != excused.accepted.end() &&
         std::includes(accepted->second.begin(), accepted->second.end(), cases.begin(),
                       cases.end());
}

// Results that, by their own account, are not a whole measurement.
void add_unmeasured(const GateEvidence& all, std::vector<Finding>& findings) {
  for (const ResultEvidence& item : all.results) {
    const TestResult& result = *item.result;
    const auto add = [&](Kind kind, const std::string& message) {
      findings.push_back(about(result, kind, message));
    };
    const bool a_case_fails =
        fails(overall_verdict(result.cases, result.advisory), result.advisory);
    if (result.verdict == Verdict::skipped && !is_excused(result, all.jobs.excused)) {
      add(Kind::skipped, result.message.empty() ? "every case was skipped" : result.message);
    } else if (fails(result) && (!a_case_fails || !result.message.empty())) {
      add(Kind::error, result.message.empty() ? "the test failed" : result.message);
    } else if (result.recording) {
      add(Kind::recording, "it comes from updating the baselines; run ctest");
    } else if (result.partial) {
      add(Kind::partial, "PERFBAND_CASES left cases out; run the test without it");
    }
  }
}

void add_absent(const GateEvidence& all, std::vector<Finding>& findings) {
  const Coverage coverage(all);
  for (const auto& [name, test] : all.tests) {
    if (!test.chosen || coverage.has(name)) continue;
    findings.push_back(
        {Kind::absent, name, "", "it left no result; run it, or see whether every shard ran"});
  }
}

// What a pass does not vouch for.
std::vector<std::string> gate_notes(const GateEvidence& all, const GateOptions& options) {
  std::vector<std::string> notes;
  if (options.run_id.empty() && !all.results.empty()) {
    notes.emplace_back(
        "No run id was given, so results left by an earlier run can pass. In CI, set "
        "PERFBAND_RUN_ID for both ctest and the gate.");
  }
  // These cannot fail: a build with no CUDA may rightly lack the tests of a GPU's profile.
  Names others;
  for (const BaselineFile& file : all.baselines) others.insert(file.profile);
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

void put_in_order(std::vector<Finding>& findings) {
  const auto key = [](const Finding& item) {
    return std::tie(item.kind, item.test, item.profile, item.message);
  };
  std::sort(findings.begin(), findings.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  findings.erase(std::unique(findings.begin(), findings.end(),
                             [&](auto& a, auto& b) { return key(a) == key(b); }),
                 findings.end());
}

// With no gate, these are the ways for a run to end well and have measured nothing.
std::vector<Finding> faults_of_filtered_run(const GateEvidence& all, const FilteredRun& run) {
  std::vector<Finding> faults;
  bool any_measured = false;
  for (const ResultEvidence& item : all.results) {
    const TestResult& result = *item.result;
    any_measured = any_measured || result.measured;
    if (result.verdict == Verdict::skipped && result.message_code != reason::NoCaseChosen::code &&
        !is_excused(result, all.jobs.excused)) {
      faults.push_back(about(result, Kind::error, "it was skipped, and not by the filter"));
    }
  }
  if (all.results.empty()) {
    faults.push_back({Kind::absent, "", "", "no test ran; correct the filter"});
  } else if (run.filters_cases && !any_measured) {
    faults.push_back({Kind::absent, "", "", "no case matches the filter; correct it"});
  }
  return faults;
}

std::vector<Finding> unreported_orphans(const JobEvidence& jobs,
                                        const std::vector<Finding>& known) {
  std::vector<Finding> orphans;
  for (const BaselineFile& file : jobs.left_behind) {
    const auto is_its = [&](const Finding& item) {
      return item.kind == Kind::orphan && item.test == file.test && item.profile == file.profile;
    };
    if (std::any_of(known.begin(), known.end(), is_its)) continue;
    orphans.push_back({Kind::orphan, file.test, file.profile,
                       "the test was deleted or has another BASELINE_DIR, but " + file.path +
                           " remains; delete or move it"});
  }
  return orphans;
}

Outcome outcome_of(const GateEvidence& all, const Review& review) {
  const bool any_fails =
      std::any_of(all.results.begin(), all.results.end(),
                  [](const ResultEvidence& item) { return fails(*item.result); });
  if (any_fails || review.unusable_input || all.results.empty()) return Outcome::failed;
  if (review.findings.empty()) return Outcome::passed;
  return review.gated ? Outcome::failed : Outcome::incomplete;
}

void fail_for(const std::vector<Finding>& findings, Review& review) {
  if (findings.empty()) return;
  review.outcome = Outcome::failed;
  review.findings.insert(review.findings.begin(), findings.begin(), findings.end());
}

}  // namespace

Review judge_gate(const GateEvidence& evidence, const GateScope& scope) {
  const auto* gate = std::get_if<GateOptions>(&scope);
  const auto* report = std::get_if<NoGate>(&scope);
  Review review;
  review.gated = gate != nullptr;
  review.unusable_input = review.gated ? !evidence.has_trees : !evidence.unreadable.empty();
  std::vector<Finding>& findings = review.findings = evidence.unreadable;
  add_unmeasured(evidence, findings);
  for (const ResultEvidence& item : evidence.results) {
    if (is_excused(*item.result, evidence.jobs.excused))
      review.uncompared.insert(item.result->test);
  }
  if (report == nullptr || report->expects_all) add_absent(evidence, findings);
  if (gate != nullptr) {
    add_stale(evidence, *gate, findings);
    add_profile_gaps(evidence, *gate, findings);
    review.notes = gate_notes(evidence, *gate);
  }
  const auto& tests = evidence.tests;
  if (!tests.empty() &&
      std::none_of(tests.begin(), tests.end(), [](auto& test) { return test.second.chosen; })) {
    findings.push_back(
        {Kind::absent, "", "",
         "no test is labelled " + join(evidence.labels, " and ") + "; correct --label"});
  }
  put_in_order(findings);
  review.outcome = outcome_of(evidence, review);

  if (const auto* filtered = std::get_if<FilteredRun>(&scope)) {
    review.notes.emplace_back("This run was filtered, so what it left out counts as not measured.");
    fail_for(faults_of_filtered_run(evidence, *filtered), review);
  }
  fail_for(unreported_orphans(evidence.jobs, findings), review);
  fail_for(evidence.jobs.findings, review);
  if (review.outcome != Outcome::failed) fail_for(evidence.jobs.symptoms, review);
  return review;
}

}  // namespace perfband
