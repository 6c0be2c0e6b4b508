#include "review/review.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "base/text.hpp"

namespace perfband {
namespace {

void put_in_order(std::vector<Finding>& findings) {
  const auto key = [](const Finding& item) {
    return std::tie(item.kind, item.test, item.profile, item.message);
  };
  std::sort(findings.begin(), findings.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
  findings.erase(std::unique(findings.begin(), findings.end(),
                             [&](auto& a, auto& b) { return key(a) == key(b); }),
                 findings.end());
}

Outcome outcome_of(const Review& review) {
  const bool any_fails = std::any_of(review.results.begin(), review.results.end(),
                                     [](const TestResult& result) { return fails(result); });
  if (any_fails || review.unusable_input || review.results.empty()) return Outcome::failed;
  if (review.findings.empty()) return Outcome::passed;
  return review.gated ? Outcome::failed : Outcome::incomplete;
}

}  // namespace

Review review_results(const CollectOptions& options, const std::optional<GateOptions>& gate) {
  Collection all = collect(options);
  Review review;
  review.gated = gate.has_value();
  review.unusable_input = gate ? all.trees.empty() : !all.findings.empty();
  const auto add = [&](const std::vector<Finding>& more) {
    review.findings.insert(review.findings.end(), more.begin(), more.end());
  };
  add(all.findings);
  add(unmeasured_results(all));
  // With `since`, a report asks what the last run did, not what it left out.
  if (gate || !options.since) add(absent_results(all));
  if (gate) add(gate_findings(all, *gate));
  const bool any_chosen = std::any_of(all.tests.begin(), all.tests.end(),
                                      [](const auto& test) { return test.second.chosen; });
  if (!any_chosen && !all.tests.empty()) {
    add({{Finding::Kind::absent, "", "",
          "no test is labelled " + join(options.labels, " and ") + "; correct --label"}});
  }
  if (gate) review.notes = gate_notes(all, *gate);
  put_in_order(review.findings);
  review.results = worst_of_each(std::move(all.results));
  if (machine_has_drifted(review.results)) {
    review.notes.emplace_back(
        "the machine has drifted: most cases are slower than their baselines, in the base too");
  }
  review.outcome = outcome_of(review);
  return review;
}

}  // namespace perfband
