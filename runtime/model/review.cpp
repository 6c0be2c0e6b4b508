#include "model/review.hpp"

#include <array>
#include <set>

namespace perfband {

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array<std::string_view, 9> names{
      "corrupt", "lost", "error", "absent", "stale", "orphan", "skipped", "partial", "recording"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Outcome outcome) {
  if (outcome == Outcome::passed) return "passed";
  return outcome == Outcome::failed ? "failed" : "incomplete";
}

std::vector<BaselineChange> loosening_of(const Review& review) {
  std::vector<BaselineChange> in_diff;
  std::set<std::array<std::string, 3>> listed;
  for (std::size_t index = 0; review.diff && index < review.diff->changes.size(); ++index) {
    const BaselineChange& change = review.diff->changes[index];
    if (change.effect != Effect::loosens) continue;
    in_diff.push_back(change);
    listed.insert({change.test, change.what, change.after});
  }
  std::vector<BaselineChange> all = review.loosened_by_run;
  for (const TestResult& result : review.results) {
    for (const auto& [what, before, after] : result.loosenings) {
      if (!listed.insert({result.test, what, after}).second) continue;
      all.push_back({Effect::loosens, what, before, after, {}, "", result.test});
    }
  }
  all.insert(all.end(), in_diff.begin(), in_diff.end());
  return all;
}

bool machine_has_drifted(const std::vector<TestResult>& results) {
  std::size_t paired = 0;
  std::size_t drifted = 0;
  for (const TestResult& result : results) {
    for (const CaseResult& item : result.cases) {
      paired += is_paired(item) ? 1 : 0;
      drifted += item.verdict == Verdict::drifted ? 1 : 0;
    }
  }
  return drifted >= 3 && 3 * drifted >= 2 * paired;
}

}  // namespace perfband
