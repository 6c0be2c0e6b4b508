#include <algorithm>

#include "judge/case.hpp"
#include "judge/settlement.hpp"
#include "model/samples.hpp"

namespace perfband {
namespace {

constexpr std::size_t fewest_samples_for_a_tail = 20;
constexpr double tail_margin_between_files = 0.25;

bool has_figures(const Case* item) { return item != nullptr && item->status == Status::ok; }

CaseJudgement judge_one_sided(const Case* before, const Case* after) {
  CaseJudgement judged;
  CaseResult& result = judged.result;
  result.name = (after != nullptr ? after : before)->name;
  const auto status = after != nullptr ? std::optional(after->status) : std::nullopt;
  result.verdict = has_figures(after) ? settle(Verdict::pass, Record::absent)
                                      : verdict_without_figure(status, has_figures(before));
  const Case* measured = has_figures(after) ? after : before;
  if (has_figures(measured) && measured->median) {
    Check& check = result.checks.emplace_back();
    check.unit = measured->unit;
    check.verdict = result.verdict;
    (measured == after ? check.measured : check.baseline) = measured->median;
  }
  return judged;
}

// A figure past its band counts as a change only where the two sides' samples tell them apart.
void weigh_samples(const Case& before, const Case& after, CaseJudgement& judged) {
  CaseResult& result = judged.result;
  Check& check = result.checks.front();
  const Interval now = quantile_interval(after.samples, 0.5);
  check.interval = now;
  if (check.verdict != Verdict::regressed && check.verdict != Verdict::improved) return;
  const Interval then = quantile_interval(before.samples, 0.5);
  if (now.low > then.high || now.high < then.low) return;
  check.verdict = check.verdict == Verdict::regressed ? Verdict::unsteady : Verdict::pass;
  judged.reasons.insert(judged.reasons.begin(), reason::SamplesOverlap{});
  result.verdict = verdict_of(result.checks, false);
}

void weigh_tails(const Case& before, const Case& after, CaseJudgement& judged) {
  const Band& band = judged.result.checks.front().band;
  if (fails(judged.result.verdict, false) || band.better != Better::lower ||
      std::min(before.samples.size(), after.samples.size()) < fewest_samples_for_a_tail) {
    return;
  }
  const auto change = relative_change(tail_of(before.samples), tail_of(after.samples));
  if (change > band.tolerance + tail_margin_between_files) {
    judged.reasons.emplace_back(reason::TailMoved{*change});
  }
}

}  // namespace

CaseJudgement judge_between_files(const Case* before, const Case* after, const Policy& policy) {
  if (!has_figures(before) || !has_figures(after)) return judge_one_sided(before, after);
  CaseBasis basis;
  basis.against = Against::file;
  basis.committed = expectation_of(*before);
  basis.policy = policy;
  auto judged = std::get<CaseJudgement>(judge_case({}, basis, {{*after}}));
  judged.result.record.reset();
  if (before->samples.size() > 1 && after->samples.size() > 1 && !judged.result.checks.empty() &&
      judged.result.verdict != Verdict::error) {
    weigh_samples(*before, *after, judged);
    weigh_tails(*before, *after, judged);
  }
  return judged;
}

}  // namespace perfband
