#include "report/headline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace perfband {
namespace {

std::size_t loosening_in(const BaselineDiff& diff) {
  return static_cast<std::size_t>(
      std::count_if(diff.changes.begin(), diff.changes.end(),
                    [](const BaselineChange& item) { return item.effect == Effect::loosens; }));
}

std::string loosening_text(std::size_t count, std::string_view noun) {
  return fmt::format("{} {} the gate", count_of(count, noun), count == 1 ? "loosens" : "loosen");
}

std::string findings_clause(const std::vector<Finding>& findings) {
  std::map<Finding::Kind, std::size_t> counts;
  for (const Finding& finding : findings) ++counts[finding.kind];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(kind)));
  }
  return fmt::format("{} not measured ({})", findings.size(), join(parts, ", "));
}

std::string cases_clause(const std::vector<TestResult>& results) {
  // By whether the case fails, so that an advisory regression is not counted among failures.
  std::map<std::pair<bool, Verdict>, std::size_t, std::greater<>> counts;
  std::set<std::string_view> tests;
  std::set<std::string_view> profiles;
  for (const TestResult& result : results) {
    tests.insert(result.test);
    if (!result.profile.empty()) profiles.insert(result.profile);
    for (const CaseResult& item : result.cases) {
      const Verdict verdict = result.verdict == Verdict::skipped ? Verdict::skipped : item.verdict;
      ++counts[{fails(verdict, result.advisory), verdict}];
    }
  }
  std::vector<std::string> parts;
  for (const auto& [key, count] : counts) {
    const bool is_excused = !key.first && fails(key.second, false);
    parts.push_back(
        fmt::format("{} {}{}", count, name_of(key.second), is_excused ? " (advisory)" : ""));
  }
  return fmt::format("{} in {}{}", parts.empty() ? "no cases" : join(parts, ", "),
                     count_of(tests.size(), "test"),
                     profiles.size() > 1 ? " on " + count_of(profiles.size(), "profile") : "");
}

}  // namespace

std::string verdict_line(const Review& review) {
  std::vector<std::string> clauses;
  if (!review.findings.empty()) clauses.push_back(findings_clause(review.findings));
  clauses.push_back(review.results.empty() ? "no results" : cases_clause(review.results));
  if (!review.uncompared.empty()) {
    clauses.push_back(count_of(review.uncompared.size(), "test") +
                      " ran with nothing to be compared with");
  }
  const auto& results = review.results;
  if (const auto alone = std::count_if(results.begin(), results.end(), partner_failed)) {
    clauses.push_back("the partner failed every case in " +
                      count_of(static_cast<std::size_t>(alone), "test"));
  }
  if (const std::size_t count = loosening_of(review).size()) {
    const bool is_all_in_diff = review.diff && loosening_in(*review.diff) == count;
    clauses.push_back(loosening_text(count, is_all_in_diff ? "baseline change" : "change"));
  }
  if (!review.diff_failure.empty()) clauses.emplace_back("no baseline diff");
  return fmt::format("perfband {}{}: {}", review.gated ? "gate " : "", name_of(review.outcome),
                     join(clauses, "; "));
}

std::string diff_line(const BaselineDiff& diff) {
  if (diff.changes.empty()) return "no changes";
  const std::size_t count = loosening_in(diff);
  const std::size_t others = diff.changes.size() - count;
  if (count == 0) return count_of(others, "change") + ", and nothing loosens the gate";
  return loosening_text(count, "change") + (others == 0 ? "" : "; " + count_of(others, "other"));
}

}  // namespace perfband
