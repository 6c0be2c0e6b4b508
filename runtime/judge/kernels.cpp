#include "judge/kernels.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "judge/acceptance.hpp"
#include "judge/kernel_descent.hpp"
#include "judge/kernel_lineage.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/kernel_targets.hpp"
#include "judge/rule.hpp"
#include "judge/settlement.hpp"
#include "model/kernel_metric.hpp"

namespace perfband {
namespace {

using Role = Forerunner::Role;
using Expectations = std::map<std::string, Expectation>;

Expectations figures_in(const Baseline* baseline) {
  Expectations figures;
  if (baseline == nullptr) return figures;
  for (const auto& [name, entry] : baseline->cases) figures.emplace(name, entry.expected);
  return figures;
}

Expectations figures_in(const std::vector<Case>& kernels) {
  Expectations figures;
  for (const Case& kernel : kernels) {
    if (kernel.status == Status::ok) figures.emplace(kernel.name, expectation_of(kernel));
  }
  return figures;
}

std::vector<std::string> gated_names(const KernelListing& listing) {
  std::vector<std::string> names;
  for (const Case& kernel : listing.kernels) {
    if (listing.filtered_out.count(kernel.name) == 0) names.push_back(kernel.name);
  }
  return names;
}

KernelFigures present_figures(const KernelListing& listing) {
  KernelFigures figures;
  for (const Case& kernel : listing.kernels) figures.emplace(kernel.name, &kernel.metrics);
  return figures;
}

// With neither a baseline nor a base every kernel is new, and a pass would have compared nothing.
bool can_tell_new_kernels(const Situation& situation, const KernelEvidence& evidence) {
  return situation.baseline || evidence.base || (situation.has_profile() && is_advisory(situation));
}

Check& check_for(std::vector<Check>& checks, const std::string& metric, const Metrics& now) {
  for (Check& check : checks) {
    if (check.metric == metric) return check;
  }
  return checks.emplace_back(Check{metric, "", {}, now.at(metric), {}, {0, 0, Better::lower}});
}

// Occupancy and size follow from the other figures, which are nearer to the cause.
bool leads(const Check& left, const Check& right) {
  const auto rank = [](const Check& check) {
    return std::tuple(check.verdict, check.metric != kernel_metric::code,
                      check.metric != kernel_metric::warps, check.metric == kernel_metric::spills);
  };
  return rank(left) > rank(right);
}

class KernelJudge {
 public:
  KernelJudge(const Situation& situation, const KernelEvidence& evidence)
      : situation_(situation),
        evidence_(evidence),
        welcomes_new_(welcomes_new_kernels(situation) && can_tell_new_kernels(situation, evidence)),
        baseline_(situation.baseline && situation.purpose != Purpose::record_anew
                      ? &*situation.baseline
                      : nullptr),
        release_(situation.other_release ? &situation.other_release->baseline : nullptr),
        gated_(gated_names(evidence.now)),
        present_(present_figures(evidence.now)),
        targets_(names_among(present_)),
        recorded_(figures_in(baseline_), gated_, present_),
        released_(figures_in(release_), gated_, present_),
        in_base_(evidence.base ? figures_in(evidence.base->kernels) : Expectations(), gated_,
                 present_) {}

  TestJudgement run() {
    TestEvidence found{{}, {}, evidence_.chosen, !evidence_.now.filtered_out.empty()};
    for (const Case& kernel : evidence_.now.kernels) {
      if (evidence_.now.filtered_out.count(kernel.name) != 0 || !is_chosen(kernel.name)) continue;
      found.cases.push_back(judge_kernel(kernel));
    }
    if (!found.cases.empty()) add_removed(found.cases);
    if (evidence_.base) {
      for (std::string& name : gated_names(*evidence_.base)) {
        const bool is_missed = in_base_.removed().count(name) != 0 && !may_go(name);
        if (is_missed || present_.count(name) != 0) found.partner_names.push_back(std::move(name));
      }
    }
    TestJudgement judged = judge_test(situation_, std::move(found));
    for (CaseJudgement& item : judged.cases) explain_dropped_architecture(item);
    if (release_ != nullptr && judged.measured) {
      since_release_.profile = situation_.other_release->profile;
      since_release_.removed = released_.removed().size();
      judged.reasons.emplace_back(since_release_);
    }
    judged.reasons.insert(judged.reasons.end(), unseen_.begin(), unseen_.end());
    return judged;
  }

 private:
  [[nodiscard]] bool is_chosen(const std::string& name) const {
    return !evidence_.chosen || evidence_.chosen(name);
  }

  // A kernel that FILTER has come to leave out is not removed, and judge_test finds it missing.
  void add_removed(std::vector<CaseJudgement>& cases) const {
    std::set<std::string> names = recorded_.removed();
    for (const std::string& name : in_base_.removed()) {
      const bool is_recorded = baseline_ != nullptr && baseline_->cases.count(name) != 0;
      if (!is_recorded && evidence_.base->filtered_out.count(name) == 0) names.insert(name);
    }
    for (const std::string& name : names) {
      if (!is_chosen(name) || !may_go(name)) continue;
      CaseJudgement& item = cases.emplace_back();
      item.result.name = name;
      item.result.gone = true;
      item.reasons = {reason::KernelRemoved{is_of_harness(name)}};
    }
  }

  // Limits cannot stand in for the code of a card that no longer gets it.
  [[nodiscard]] bool may_go(const std::string& name) const {
    return is_of_harness(name) ||
           (welcomes_new_ && (is_advisory(situation_) || !targets_.lacks_architecture_of(name)));
  }

  void explain_dropped_architecture(CaseJudgement& item) const {
    const std::string& name = item.result.name;
    if (item.result.verdict != Verdict::missing || present_.count(name) != 0 ||
        !targets_.lacks_architecture_of(name))
      return;
    const auto instead = targets_.run_in_place_of(name);
    item.reasons = {reason::ArchitectureDropped{instead.value_or("")}};
    if (!instead) return;
    const KernelLineage& earlier = recorded_.removed().count(name) != 0 ? recorded_ : in_base_;
    if (earlier.removed().count(name) == 0) return;
    reason::KernelChanged change{earlier.figures_of(name), *present_.at(*instead)};
    // No card has the occupancy that was computed for the other architecture.
    change.after.erase(kernel_metric::warps);
    item.reasons.emplace_back(std::move(change));
  }

  [[nodiscard]] static std::optional<reason::Flaw> flaw_of_kernel(const Case& kernel,
                                                                  const Policy& policy) {
    if (auto flaw = flaw_of(kernel, policy)) return flaw;
    for (const auto& [metric, limit] : policy.limits) {
      if (kernel.metrics.count(metric) != 0 || metric == kernel_metric::dynamic_shared) continue;
      return reason::LimitUnchecked{metric};
    }
    return std::nullopt;
  }

  CaseJudgement judge_kernel(const Case& kernel) {
    CaseJudgement judged;
    CaseResult& result = judged.result;
    result.name = kernel.name;
    const Policy policy = fitted_to(kernel.metrics, policy_in_force(situation_, kernel));
    const Descent recorded = descent_in(recorded_, kernel, policy);
    const Descent base =
        descent_in(in_base_, kernel, policy,
                   recorded.partner ? recorded.partner->figures->tolerance : std::nullopt);
    for (const Descent* descent : {&base, &recorded}) {
      if (descent->partner && !descent->is_same()) result.replaces = descent->partner->name;
    }
    if (const auto flaw = flaw_of_kernel(kernel, policy)) {
      result.verdict = Verdict::error;
      judged.reasons = {*flaw};
      return judged;
    }
    result.rounds = 1;
    // Being no worse than a rival in the base says nothing of a recorded partner.
    const bool is_paired = base.partner || base.is_worse();
    if (situation_.has_base()) result.pairing = is_paired ? Pairing::paired : Pairing::unpaired;
    judged.against = is_paired           ? Against::base
                     : recorded.decisive ? Against::baseline
                                         : Against::nothing;
    result.checks = is_paired ? base.checks : recorded.checks;
    if (is_paired) weigh_with_baseline(kernel, base, recorded, judged);
    if (is_paired && !situation_.has_profile()) weigh_with_acceptance(judged);
    explain_descent(kernel, policy, is_paired ? base : recorded, judged);
    mark_unrecorded(kernel, policy, recorded, base, judged);
    if (release_ != nullptr) compare_with_release(kernel, policy, judged);
    apply_limits(kernel, policy, judged);

    for (Check& check : result.checks) {
      if (!is_paired) break;
      check.partner = check.baseline;
      check.scaled = check.measured;
    }
    std::stable_sort(result.checks.begin(), result.checks.end(), leads);
    // Beside another release's figures, a new kernel that is as it was there has no check.
    result.verdict =
        worse_of(result.verdict, verdict_of(result.checks, policy.advisory), policy.advisory);
    if (result.verdict == Verdict::regressed && is_paired && !situation_.has_profile() &&
        !has_reason<reason::PastLimit>(judged.reasons)) {
      judged.reasons.emplace_back(reason::CannotDeclare{});
    }
    if (situation_.has_profile() || !is_paired)
      result.record = to_record(kernel, policy, recorded, result);
    return judged;
  }

  [[nodiscard]] const BaselineCase* entry_in_base(const std::string& name) const {
    const auto& theirs = std::get<BaseBuild>(situation_.partner).baseline;
    if (!theirs) return nullptr;
    const auto found = theirs->cases.find(name);
    return found == theirs->cases.end() ? nullptr : &found->second;
  }

  // The change declares a kernel worse than the base's by recording it so. A kernel that is as in
  // the base, and worse only than its baseline, is not this change's doing.
  void weigh_with_baseline(const Case& kernel, const Descent& base, const Descent& recorded,
                           CaseJudgement& judged) {
    std::vector<Check>& checks = judged.result.checks;
    if (base.is_worse() && recorded.is_same() && !recorded.is_worse()) {
      const BaselineCase& ours = baseline_->cases.at(kernel.name);
      const BaselineCase* theirs = entry_in_base(kernel.name);
      if (theirs != nullptr && theirs->note == ours.note &&
          theirs->expected.metrics == ours.expected.metrics) {
        judged.reasons.emplace_back(reason::RecordedAlready{});
        return;
      }
      for (Check& check : checks) {
        if (check.verdict != Verdict::regressed || !figure_in(ours.expected, check.metric))
          continue;
        check.verdict = settle(check.verdict, Record::declared);
        if (is_in_diff(base, check, ours.expected)) continue;
        unseen_.emplace_back(reason::UnseenInDiff{kernel.name, check.metric, check.baseline.value(),
                                                  check.measured.value()});
      }
      if (worst_of_checks(checks) != Verdict::regressed) {
        judged.reasons.emplace_back(reason::KernelDeclared{});
      }
    } else if (!base.is_worse() && recorded.is_worse()) {
      for (const Check& check : recorded.checks) {
        if (check.verdict != Verdict::regressed) continue;
        Verdict& verdict = check_for(checks, check.metric, kernel.metrics).verdict;
        verdict = settle(verdict, Record::exceeded);
      }
      judged.reasons.emplace_back(
          reason::KernelDrifted{{recorded.decisive->figures->metrics, kernel.metrics}});
    }
  }

  void weigh_with_acceptance(CaseJudgement& judged) const {
    const auto& slower = std::get<BaseBuild>(situation_.partner).accepted.slower;
    for (Check& check : judged.result.checks) {
      if (check.verdict != Verdict::regressed) continue;
      const double base = check.baseline.value();
      const double accepted = after_accepted(slower, judged.result.name, check.metric, base);
      if (accepted == base ||
          locate(accepted, check.measured.value(), check.band) == Position::worse)
        continue;
      check.verdict = settle(check.verdict, Record::declared);
      judged.reasons.emplace_back(reason::AcceptedAllowance{"", base, accepted});
    }
  }

  [[nodiscard]] bool is_in_diff(const Descent& base, const Check& check,
                                const Expectation& ours) const {
    const BaselineCase* theirs = entry_in_base(base.decisive->name);
    const auto before =
        theirs != nullptr ? figure_in(theirs->expected, check.metric) : std::nullopt;
    return before && locate(*before, ours.metrics.at(check.metric), check.band) == Position::worse;
  }

  void mark_unrecorded(const Case& kernel, const Policy& policy, const Descent& recorded,
                       const Descent& base, CaseJudgement& judged) const {
    if (!recorded.partner && !base.partner) {
      judged.reasons.emplace_back(reason::NewKernel{kernel.metrics, welcomes_new_});
    }
    // With no baselines on this machine, the base alone decides.
    if (base.partner && !situation_.has_profile()) return;
    if (!recorded.partner && welcomes_new_) return;
    for (const auto& [metric, rule] : policy.metrics) {
      if (recorded.partner && figure_in(*recorded.partner->figures, metric)) continue;
      Check& check = check_for(judged.result.checks, metric, kernel.metrics);
      check.band = metric_band(policy, {}, rule);
      check.verdict = settle(check.verdict, Record::absent);
      judged.result.verdict = settle(Verdict::pass, Record::absent);
    }
  }

  // Another compiler's figures are shown and decide nothing.
  void compare_with_release(const Case& kernel, const Policy& policy, CaseJudgement& judged) {
    const Descent old = descent_in(released_, kernel, policy);
    const Verdict moved = worst_of_checks(old.checks);
    ++(!old.decisive                 ? since_release_.added
       : moved == Verdict::regressed ? since_release_.worse
       : moved == Verdict::improved  ? since_release_.better
                                     : since_release_.alike);
    if (!old.decisive || judged.against != Against::nothing) return;
    judged.reasons.clear();
    if (moved != Verdict::pass) {
      judged.reasons.emplace_back(reason::SinceRelease{
          situation_.other_release->profile, {old.decisive->figures->metrics, kernel.metrics}});
    }
    judged.result.checks.clear();
    for (Check check : old.checks) {
      check.verdict = judged.result.verdict;
      if (check.baseline != check.measured) judged.result.checks.push_back(std::move(check));
    }
  }

  // An exception is a figure that was recorded past its own file's limit, and so was reviewed.
  [[nodiscard]] std::optional<double> exception_for(const std::string& name,
                                                    const std::string& metric) const {
    const Baseline* holder = baseline_ != nullptr ? baseline_ : release_;
    if (holder == nullptr) return std::nullopt;
    const Policy& reviewed = situation_.is_recording() ? situation_.policy : holder->policy;
    std::optional<double> allowed;
    for (const auto& old : (holder == baseline_ ? recorded_ : released_).forerunners_of(name)) {
      const bool is_left_over = !allowed && old.role == Role::rival;
      if (is_left_over || !is_past_limit(reviewed, metric, old.figures->metrics)) return {};
      const double figure = old.figures->metrics.at(metric);
      allowed = std::min(figure, allowed.value_or(figure));
    }
    return allowed;
  }

  void apply_limits(const Case& kernel, const Policy& policy, CaseJudgement& judged) const {
    for (const auto& [metric, limit] : policy.limits) {
      if (!is_past_limit(policy, metric, kernel.metrics)) continue;
      const reason::PastLimit past{metric, kernel.metrics.at(metric), limit,
                                   exception_for(kernel.name, metric)};
      if (past.exception >= past.figure) {
        judged.reasons.emplace_back(past);
        continue;
      }
      check_for(judged.result.checks, metric, kernel.metrics).verdict = Verdict::regressed;
      judged.reasons.insert(judged.reasons.begin(), past);
    }
  }

  const Situation& situation_;
  const KernelEvidence& evidence_;
  const bool welcomes_new_;
  const Baseline* baseline_;
  const Baseline* release_;
  const std::vector<std::string> gated_;
  const KernelFigures present_;
  const KernelTargets targets_;
  const KernelLineage recorded_;
  const KernelLineage released_;
  const KernelLineage in_base_;
  reason::OtherRelease since_release_;
  Reasons unseen_;
};

}  // namespace

TestJudgement judge_kernels(const Situation& situation, const KernelEvidence& evidence) {
  return KernelJudge(situation, evidence).run();
}

TestJudgement judge_between_binaries(const std::vector<Case>& before, std::vector<Case> after,
                                     const Policy& policy, const NameFilter& chosen) {
  Situation situation;
  situation.kind = TestKind::kernels;
  Baseline& baseline = situation.baseline.emplace();
  baseline.policy = situation.policy = with_kernel_defaults(policy);
  for (const Case& kernel : before) baseline.cases[kernel.name].expected = expectation_of(kernel);
  TestJudgement judged = judge_kernels(situation, {{std::move(after)}, {}, chosen});
  for (CaseJudgement& item : judged.cases) {
    if (has_reason<reason::NotMeasured>(item.reasons)) item.reasons.clear();
  }
  return judged;
}

}  // namespace perfband
