#include "report/advice.hpp"

#include <optional>

#include "model/reason.hpp"

namespace perfband {
namespace {

std::optional<NextStep> step_for(const CaseResult& item, const TestResult& result) {
  const auto has = [&](const char* code) { return has_code(item.notes, code); };
  if (has(reason::OtherCompiler::code)) return NextStep::record_compiler;
  if (has(reason::MaybeMachine::code)) return NextStep::pair;
  if (has(reason::NotReproduced::code)) return NextStep::look_at_shared;
  if (item.verdict == Verdict::unsteady) return NextStep::run_again;
  if (has(reason::NoisierThanBand::code)) return NextStep::steady_it;
  if (item.verdict == Verdict::regressed) {
    if (has_code(result.notes, reason::Crowded::code)) return NextStep::run_again;
    if (has(reason::CannotDeclare::code)) return NextStep::accept;
    return item.record ? std::optional(NextStep::record_slowdown) : std::nullopt;
  }
  if (item.verdict == Verdict::new_case && has(reason::UnpairedWithoutProfile::code))
    return NextStep::accept;
  if (item.verdict == Verdict::new_case || item.verdict == Verdict::missing ||
      (item.verdict == Verdict::error && item.record)) {
    return NextStep::record_cases;
  }
  return item.verdict == Verdict::improved && item.record ? std::optional(NextStep::record_gain)
                                                          : std::nullopt;
}

}  // namespace

std::set<NextStep> next_steps(const TestResult& result) {
  std::set<NextStep> steps;
  if (result.message_code == reason::NoProfile::code)
    steps = {NextStep::pair_with_main, NextStep::record_profile};
  if (has_code(result.notes, reason::UnrecordedCompiler::code))
    steps.insert(NextStep::record_compiler);
  bool lacks_reference = has_code(result.notes, reason::NoReference::code);
  for (const CaseResult& item : result.cases) {
    if (const auto step = step_for(item, result)) steps.insert(*step);
    lacks_reference = lacks_reference || has_code(item.notes, reason::NotInReference::code);
    const bool is_slower = !item.checks.empty() && item.checks[0].verdict == Verdict::regressed;
    if (is_slower && is_paired(item) && result.kind != TestKind::kernels) {
      steps.insert(NextStep::explain);
    }
  }
  // A rebuild with another compiler would not stand for the figures.
  if (lacks_reference && steps.count(NextStep::pair) + steps.count(NextStep::record_compiler) == 0)
    steps.insert(NextStep::keep_reference);
  // Recording the other cases would record that one too.
  if (result.verdict == Verdict::regressed && steps.count(NextStep::record_cases) != 0)
    steps.insert(NextStep::record_slowdown);
  // Accepting also records what it can.
  if (steps.count(NextStep::accept) != 0)
    steps.erase(steps.upper_bound(NextStep::accept), steps.end());
  // One update does for all the reasons to record.
  auto first_unwanted = steps.lower_bound(NextStep::record_compiler);
  const bool would_store_noise = steps.count(NextStep::pair) + steps.count(NextStep::steady_it) > 0;
  if (first_unwanted != steps.end() && !would_store_noise) ++first_unwanted;
  steps.erase(first_unwanted, steps.end());
  return steps;
}

const char* advice_on(NextStep step) {
  switch (step) {
    case NextStep::pair:
      return "To tell the machine from the code, rebuild the commit that recorded the baseline and "
             "take turns with it";
    case NextStep::pair_with_main:
      return "A comparison with your main branch needs no baselines";
    case NextStep::keep_reference:
      return "To get a kept reference, which tells the machine from the code";
    case NextStep::look_at_shared:
      return "Both sides were slower than the record. Run it again on an idle machine, and look at "
             "what they share: a library, a file, a server or a cache. If the new speed is right, "
             "record it";
    case NextStep::run_again:
      return "The machine spoiled the measurement; the code may be fine. Run it again, raise "
             "BUDGET, or see `perfband doctor`";
    case NextStep::steady_it:
      return "A figure that is noisier than its band would fail unchanged code. Run it again on an "
             "idle machine, or follow its note";
    case NextStep::explain:
      return "To see where the time went";
    case NextStep::accept:
      return "If this is intended, accept it for this one change and commit the new file";
    case NextStep::record_compiler:
      return "Another compiler's figures can hide a slowdown. On an idle machine, record this "
             "one's";
    case NextStep::record_profile:
      return "If the project is to keep figures for this profile, record them";
    case NextStep::record_slowdown:
      return "If the slowdown is intended, record it";
    case NextStep::record_cases:
      return "Record the cases as they are now";
    case NextStep::record_gain:
      return "To keep the gain, record it";
  }
  return "";
}

}  // namespace perfband
