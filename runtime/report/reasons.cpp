#include "report/reasons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "judge/acceptance.hpp"
#include "judge/changes.hpp"
#include "model/spec.hpp"
#include "report/breakdown.hpp"
#include "report/kernel_words.hpp"

namespace perfband {
namespace {

std::string kind_of_figure(const Expectation& figure) {
  if (figure.ratio) return "a ratio";
  if (!figure.median) return "only metrics";
  return figure.unit == "s" ? "a time" : fmt::format("a value in '{}'", figure.unit);
}

std::string named_or_none(const std::string& text) { return text.empty() ? "none" : text; }

std::vector<Loosening> loosenings_in(const Reason& why) {
  if (const auto* call = why.as<reason::CallChanged>()) {
    return {{"call changed", call->before, call->now}};
  }
  if (const auto* unseen = why.as<reason::UnseenInDiff>()) {
    return {{fmt::format("{} is worse than in the base: {}", unseen->kernel, unseen->metric),
             format_number(unseen->base), format_number(unseen->now)}};
  }
  std::vector<Loosening> found;
  if (const auto* gone = why.as<reason::OnlyInBase>(); gone && gone->is_unseen_in_diff) {
    found.push_back({"cases deleted: " + join(gone->names, ", "), "", ""});
  }
  // The diff has the same lines, unless the file was never committed.
  if (const auto* accepted = why.as<reason::Accepted>()) {
    for (const BaselineChange& change : changes_in(accepted->acceptance)) {
      found.push_back({change.what, change.before, change.after});
    }
  }
  if (const auto* policy = why.as<reason::PolicyLoosened>()) {
    Baseline before;
    Baseline after;
    before.policy = policy->base;
    after.policy = policy->now;
    for (const BaselineChange& change : changes_between(before, after)) {
      if (change.effect != Effect::loosens) continue;
      found.push_back({change.what, change.before, change.after});
    }
  }
  return found;
}

// Each gives a note, or several on lines of their own, or none.
class Words {
 public:
  using Lines = std::vector<std::string>;

  explicit Words(Against against, const char* old_side = "the baseline")
      : against_(against),
        partner_(against == Against::reference ? "the kept reference" : "the base"),
        old_side_(old_side) {}

  [[nodiscard]] Lines of(const Reason& why) const {
    Lines lines = of_its_kind(why, AllReasons());
    lines.erase(std::remove(lines.begin(), lines.end(), ""), lines.end());
    return lines;
  }

  std::string operator()(const reason::Said& why) const { return why.text; }

  std::string operator()(const reason::Flaw& why) const { return std::visit(*this, why); }
  std::string operator()(reason::NoValue) const { return "it has no value to gate"; }
  std::string operator()(const reason::NotFinite& why) const {
    return why.metric.empty() ? "its value is not finite"
                              : fmt::format("the metric '{}' is not finite", why.metric);
  }
  std::string operator()(const reason::MetricAbsent& why) const {
    return fmt::format(
        "the gated metric '{}' is absent (it reports: {}); correct METRICS and update the baseline",
        why.metric, named_or_none(join(why.reported, ", ")));
  }
  std::string operator()(const reason::ImpossibleTime& why) const {
    return why.seconds > 0 ? "its time is too short to be real, so the compiler has removed the "
                             "work; pass its result to benchmark::DoNotOptimize"
                           : "its time is not above 0, so nothing was timed; check that the "
                             "timer is read, and that the work is not optimised away";
  }
  std::string operator()(const reason::OtherFigure& why) const {
    return fmt::format("{} holds {}, but this run gives {}", old_side_, kind_of_figure(why.before),
                       kind_of_figure(why.now));
  }
  std::string operator()(const reason::OtherDirection& why) const {
    return fmt::format("{} is better when {}, but this run says the opposite", old_side_,
                       name_of(why.before));
  }
  std::string operator()(const reason::OtherMethod& why) const {
    return fmt::format("{} was measured with {} '{}', but this run with '{}'", old_side_, why.key,
                       named_or_none(why.before), named_or_none(why.now));
  }
  std::string operator()(const reason::LimitUnchecked& why) const {
    return fmt::format(
        "its limit on {} cannot be checked on this architecture; leave it out with FILTER",
        why.metric);
  }

  std::string operator()(const reason::Disturbance& why) const { return std::visit(*this, why); }
  std::string operator()(const reason::Cycles& why) const {
    return fmt::format("{} at {:.0f} MHz is {:.0f} cycles", format_quantity(why.seconds, "s"),
                       why.clock_hz / 1e6, why.seconds * why.clock_hz);
  }
  std::string operator()(const reason::ClockFell& why) const {
    return fmt::format("the time rose only because the clock fell: {}, against {}",
                       (*this)(why.now), (*this)(why.before));
  }
  std::string operator()(const reason::PartnersClockFell& why) const {
    return fmt::format("it was faster only because the other side's clock fell: {}, against {}",
                       (*this)(why.now), (*this)(why.before));
  }
  std::string operator()(const reason::GpuInUse& why) const {
    return (why.others == 1 ? "another process is"
                            : fmt::format("{} other processes are", why.others)) +
           " using the GPU; if it has to be shared, add SHARED_GPU";
  }
  std::string operator()(reason::SharedGpu) const {
    return "other processes used the GPU meanwhile, which SHARED_GPU allows";
  }
  std::string operator()(const reason::Discarded& why) const {
    return fmt::format("{} discarded, the last because: {}", count_of(why.rounds, "round"),
                       (*this)(why.last));
  }

  std::string operator()(const reason::Unpaired& why) const {
    const bool gave_none = std::holds_alternative<reason::Said>(why.partners_flaw);
    return fmt::format("not paired with {}: {}{}", partner_, gave_none ? "it gave no figure: " : "",
                       Words(against_, partner_)(why.partners_flaw));
  }
  std::string operator()(const reason::SkippedDespiteBaseline& why) const {
    return fmt::format(
        "it has a baseline but was skipped ({}); make it run, or drop it by updating with "
        "PERFBAND_FORCE=1",
        why.message);
  }
  std::string operator()(reason::NotMeasured) const {
    return "it has a baseline but was not measured; after a rename, use `perfband rename`";
  }
  std::string operator()(reason::NothingToCompareWith) const {
    return "neither the base nor a baseline has it to compare with";
  }
  std::string operator()(reason::UnpairedWithoutProfile) const {
    return "it could not be paired, and this machine has no baselines";
  }
  std::string operator()(reason::NotInReference) const {
    return "no reference was kept with this baseline figure, so the figure alone decides";
  }
  std::string operator()(reason::TooUnsteady) const {
    return "the machine was too unsteady to decide within the budget";
  }
  std::string operator()(reason::SamplesOverlap) const {
    return "outside the band, but the two files' samples overlap too much to tell; take more";
  }
  std::string operator()(const reason::NoisierThanBand& why) const {
    return fmt::format(
        "{}noisier than its {} band; it would hold about {:.0f}%. Gate it against a base build "
        "(PERFBAND_BASE){}, or give it a tolerance of its own",
        why.metric.empty() ? "" : why.metric + " is ", format_percent(why.tolerance),
        std::ceil(std::min(why.needed, 10.0) * 100),
        why.unit == "s" ? " or another case (RELATIVE_TO)" : "");
  }
  std::string operator()(const reason::FellToZero& why) const {
    return fmt::format("{} fell from {} to zero; check that it is still being counted",
                       why.metric.empty() ? "its value" : why.metric, format_number(why.before));
  }
  std::string operator()(const reason::Allowance& why) const {
    return fmt::format(
        "this change moves the baseline from {} to {}, so the base's {} counts as {}",
        format_quantity(why.base_committed, why.unit), format_quantity(why.committed, why.unit),
        format_quantity(why.base, why.unit), format_quantity(why.limit, why.unit));
  }
  std::string operator()(const reason::AcceptedAllowance& why) const {
    return fmt::format("a slowdown was accepted, so the base's {} counts as {}",
                       format_quantity(why.base, why.unit), format_quantity(why.limit, why.unit));
  }
  std::string operator()(const reason::Accepted& /*why*/) const { return ""; }
  std::string operator()(reason::MayLackData) const { return bundle_advice; }
  std::string operator()(reason::CannotDeclare) const {
    return "the base has no baseline for it on this machine, so there is none to raise";
  }
  std::string operator()(const reason::Drifted& why) const {
    return fmt::format("no slower than {}, but {}{} here against a baseline of {}", partner_,
                       format_quantity(why.own, why.unit),
                       against_ == Against::reference ? " at best" : "",
                       format_quantity(why.committed, why.unit));
  }
  std::string operator()(reason::DriftNotForgiven) const {
    return fmt::format("no slower than {}, but the two may share what changed", partner_);
  }
  [[nodiscard]] std::string distance(const reason::NotReproduced& why) const {
    return fmt::format("{} never came within {} of the recorded {} (its best was {})",
                       why.is_rebuilt ? "the rebuilt commit" : partner_, format_percent(why.limit),
                       format_quantity(why.record, why.unit), format_quantity(why.best, why.unit));
  }
  std::string operator()(const reason::NotReproduced& why) const {
    return distance(why) +
           (why.is_rebuilt
                ? ", and its sources, compiler or options are not known to be those that "
                  "were measured, so it cannot stand for that figure"
                : ", so the machine or something that both sides share has changed");
  }
  std::string operator()(const reason::NotReproducedYet& why) const {
    return (*this)(why.distance) + "; that will fail once an update has renewed this baseline";
  }
  std::string operator()(reason::MaybeMachine) const {
    return "it had no kept reference to take turns with, so the machine may have caused this "
           "change";
  }
  std::string operator()(const reason::OtherCompiler& why) const {
    return fmt::format(
        "its figure was recorded with {} and this build uses {}, so the compiler may have caused "
        "this change",
        why.recorded, why.now);
  }
  std::string operator()(const reason::LayoutOnly& why) const {
    return fmt::format(
        "{} changed by {} as built, but by {} on fresh copies in other layouts, so the first "
        "figure came from noise or from where the code lies in memory",
        why.metric.empty() ? "it" : why.metric, format_change(why.as_built),
        format_change(why.over_layouts));
  }
  std::string operator()(const reason::Borderline& why) const {
    return fmt::format("{} borderline: its interval reaches past the band",
                       why.metric.empty() ? "it is" : why.metric + " is");
  }
  std::string operator()(const reason::DependsOnOrder& why) const {
    return fmt::format(
        "it depends on the order: {} after the earlier cases, against without them. One of them "
        "leaves state behind",
        format_change(why.change));
  }
  std::string operator()(const reason::TailMoved& why) const {
    return fmt::format(
        "the median held, but the 95th percentile moved by {}; to gate it, add the metric p95 or "
        "mean",
        format_change(why.change));
  }
  Lines operator()(const reason::WorkChanged& why) const {
    return against_ == Against::file ? Lines() : explain_breakdown(why.before, why.after);
  }

  Lines operator()(const reason::KernelChanged& why) const {
    return explain_kernel(why.before, why.after);
  }
  std::string operator()(const reason::KernelDrifted& why) const {
    return "no worse than the base, but since its baseline: " + join((*this)(why.change), "; ");
  }
  Lines operator()(const reason::SinceRelease& why) const {
    Lines lines = (*this)(why.change);
    for (std::string& line : lines) line = fmt::format("since {}, {}", why.profile, line);
    return lines;
  }
  Lines operator()(const reason::NewKernel& why) const {
    Lines lines = explain_new_kernel(why.figures);
    if (why.is_welcome) lines.emplace_back("it is new, and has nothing to be compared with");
    return lines;
  }
  std::string operator()(reason::KernelRemoved why) const {
    return why.is_of_harness ? "it is perfband's own, and is no longer gated"
                             : "it was removed from the binary";
  }
  std::string operator()(const reason::ArchitectureDropped& why) const {
    return "its architecture is no longer built, so its cards " +
           (why.instead.empty() ? "have no machine code for it" : "now run " + why.instead);
  }
  std::string operator()(reason::KernelDeclared) const {
    return "worse than in the base, as this change's baseline declares";
  }
  std::string operator()(reason::RecordedAlready) const {
    return "the base was better than its baseline, so an update has nothing to record; if this is "
           "intended, say why in a \"note\" on the kernel's baseline";
  }
  std::string operator()(const reason::WorseThanRival& why) const {
    if (why.is_same_kernel)
      return fmt::format("its cards ran {} before, and it is worse than that", why.name);
    return fmt::format("it could as well have replaced {}, and is worse than that", why.name);
  }
  std::string operator()(reason::WorseAtOldLaunch) const {
    return "its launch changed too; at the old one, it has lost occupancy";
  }
  std::string operator()(reason::OnlyLarger) const {
    return "only the size of its code is past its band, which says nothing of its speed";
  }
  std::string operator()(const reason::PastLimit& why) const {
    return fmt::format(
        "{} is {}, past its limit of {}{}", why.metric, format_number(why.figure),
        format_number(why.limit),
        why.exception ? "; its baseline makes an exception up to " + format_number(*why.exception)
                      : "");
  }
  std::string operator()(const reason::OtherRelease& why) const {
    return fmt::format("compared with the baseline of {}: {} worse, {} better, {} alike{}{}",
                       why.profile, why.worse, why.better, why.alike,
                       why.added == 0 ? "" : fmt::format(", {} new", why.added),
                       why.removed == 0 ? "" : fmt::format(", {} gone", why.removed));
  }
  std::string operator()(const reason::SameBinary& why) const {
    return fmt::format("kernels are unpaired, because the base reads the same file: {}", why.file);
  }
  std::string operator()(const reason::UnseenInDiff& /*why*/) const { return ""; }

  std::string operator()(const reason::NoGpu& why) const {
    return "it needs a GPU: " + why.absence;
  }
  std::string operator()(const reason::UnrecordedSoftware& why) const {
    return fmt::format(
        "it runs on the software driver {} and not on a GPU; if that is meant, build "
        "update-baselines to record the profile {}",
        why.driver, why.profile);
  }
  std::string operator()(const reason::UnrecordedDevice& why) const {
    return fmt::format(
        "its results name no device, so only recorded figures could show that it ran on a GPU; "
        "build update-baselines to record the profile {}",
        why.profile);
  }
  std::string operator()(const reason::DeviceGone& why) const {
    return fmt::format(
        "it needs a GPU: a driver or its results named one when {} was recorded, and none does "
        "now; check the driver, or update with PERFBAND_FORCE=1",
        why.profile);
  }
  std::string operator()(const reason::DeviceUnconfirmed& why) const {
    return fmt::format(
        "its results name no device, so check that it really ran on {} before you commit these "
        "figures",
        why.profile);
  }
  std::string operator()(const reason::DeviceOfHostTest& why) const {
    return fmt::format(
        "its results name the device {}, but its baselines are the host's; add OWN_DEVICE to keep "
        "them for each card",
        why.device);
  }
  std::string operator()(const reason::FewDigits& why) const {
    return fmt::format(
        "its figure is rounded to {}, which is {:.0f}% of it and coarser than the band; make the "
        "benchmark write more digits",
        why.unit == "s" ? format_duration_setting(why.last_digit)
                        : fmt::format("{:g} {}", why.last_digit, why.unit),
        100 * why.share);
  }
  std::string operator()(const reason::OtherBuildType& why) const {
    return build_type_conflict({{"build_type", why.recorded}}, why.now) +
           "; use that build type, or update with PERFBAND_FORCE=1";
  }
  std::string operator()(const reason::NoProfile& why) const {
    return fmt::format("there are no baselines for this {} yet: {} does not exist",
                       why.is_static ? "compiler release" : "machine", why.folder);
  }
  std::string operator()(reason::NoCaseChosen) const {
    return "PERFBAND_CASES matches none of its cases";
  }
  std::string operator()(const reason::MeasuredNothing& why) const {
    return fmt::format("the benchmark measured nothing{}{}",
                       why.is_relative ? " to compare with RELATIVE_TO" : "",
                       why.has_filter ? "; check that FILTER matches a case" : "");
  }
  std::string operator()(reason::SkippedEveryCase) const {
    return "the benchmark measured nothing: it skipped every case";
  }
  std::string operator()(reason::StrictSkip) const {
    return "PERFBAND_STRICT makes this skip fail.";
  }
  std::string operator()(reason::NoIndependentBase) const {
    return "the base may share what changed, and this machine has no baselines to decide instead";
  }
  std::string operator()(const reason::PolicyDiffers& why) const {
    return fmt::format(
        "CMake's policy differs from the baseline's in {}, so the stricter applies until that is "
        "updated; update-baselines-policy rewrites the bands in every profile",
        why.profile);
  }
  std::string operator()(const reason::PolicyLoosened& why) const {
    if (loosenings_in(why).empty()) return "";
    return "CMake's policy is looser than the base's, and no baseline shows it, so the stricter "
           "applies to this change";
  }
  std::string operator()(const reason::CallChanged& /*why*/) const { return ""; }
  std::string operator()(const reason::FactChanged& why) const {
    return fmt::format("the {} was {} and is now {}", why.key, why.before, why.now);
  }
  std::string operator()(const reason::UnrecordedCompiler& why) const {
    return (*this)(why.change) +
           "; until an update records figures for this one, the other's apply and may hide a "
           "slowdown";
  }
  std::string operator()(const reason::OnlyInBase& why) const {
    return why.is_unseen_in_diff ? "" : "only the base has: " + join(why.names, ", ");
  }
  std::string operator()(const reason::UnusedPattern& why) const {
    return fmt::format("the pattern '{}' of CASE_TOLERANCES sets no case's tolerance", why.pattern);
  }
  std::string operator()(reason::Identical) const {
    return fmt::format("its files are the same as those of {}, and the two measured alike",
                       partner_);
  }
  std::string operator()(const reason::Crowded& why) const {
    return fmt::format(
        "other programs used {:.0f}% of this machine's cores meanwhile, which can look like a "
        "slowdown; run it again on an idle machine, or pair it with a base",
        100 * std::min(why.share, 1.0));
  }
  std::string operator()(reason::MaybeLayout) const {
    return "a slowdown this small can come from code that merely moved; if the change does not "
           "reach the case, build with -falign-functions=64 and record again";
  }
  std::string operator()(reason::NoReference) const {
    return "no kept reference applies, so a slower machine looks like slower code";
  }

  std::string operator()(const reason::PartnerFailed& why) const {
    return fmt::format("cases are unpaired, because {} failed: {}{}", partner_, why.failure,
                       against_ == Against::base
                           ? "\nIf it lacks a generated file, name that file's target in DEPENDS."
                           : "");
  }
  std::string operator()(reason::OneAtATime) const {
    return "the two sides cannot be alive together, as when both need one lock, one port or most "
           "of a GPU's memory, so they ran one after the other";
  }
  std::string operator()(const reason::TakesNoTurns& why) const {
    return fmt::format(
        "{0} has its own main and takes no turns, so it runs as whole processes, which is slower "
        "and noisier. In CMakeLists.txt, add: target_link_libraries({0} PRIVATE perfband::main). "
        "If it links that already, call perfband::run_benchmarks() from <perfband/main.hpp> in "
        "place of benchmark::RunSpecifiedBenchmarks",
        why.program);
  }
  std::string operator()(reason::PartnerTakesNoTurns) const {
    return fmt::format(
        "{} takes no turns, so both sides ran as whole processes{}", partner_,
        against_ == Against::reference ? "; the next update keeps one that does" : "");
  }
  std::string operator()(const reason::DeviceDebug& why) const {
    return why.file + " was compiled with -G, which turns off the optimisation of device code";
  }
  std::string operator()(const reason::DeviceDebugBase& why) const {
    return "not paired with the base, since its " + why.file + " was compiled with -G";
  }
  std::string operator()(const reason::Doubt& why) const {
    using Cause = reason::Doubt::Cause;
    if (why.cause == Cause::altered_file) {
      return fmt::format(
          "{} uses {}, which has changed, so committed figures must hold too; to give each side "
          "its own, reach it through ARGS, ENVIRONMENT or the working directory",
          partner_, why.subject);
    }
    return fmt::format("{} may share what changed ({} {}), so committed figures must hold too",
                       partner_,
                       why.cause == Cause::server ? "it talks to a server that it did not start, at"
                                                  : "both builds have one source tree, and use",
                       why.subject);
  }
  std::string operator()(const reason::Unwatched& why) const {
    return "only declared files are known, since the program could not be watched: " + why.cause;
  }
  std::string operator()(const reason::ReferenceNotKept& why) const {
    return "no new reference was kept, and earlier ones remain: " + why.cause;
  }
  std::string operator()(const reason::BadCopy& why) const {
    const std::string which =
        why.cases.size() == 1 ? why.cases[0] : count_of(why.cases.size(), "case");
    return fmt::format(
        "no reference was kept for {}, because a copy of the program {}; name the files that it "
        "needs in DATA or DEPENDS{}",
        which, why.failure.empty() ? "did not take the same time" : "failed",
        why.failure.empty() ? "" : ": " + why.failure);
  }
  std::string operator()(reason::ReferenceKept) const {
    return "the program behind the baseline is now a kept reference";
  }
  std::string operator()(const reason::ReferenceUnusable& why) const {
    return "a kept reference cannot be used just now: " + why.cause;
  }
  std::string operator()(const reason::ReferenceDropped& why) const {
    return "a kept reference was dropped: " + why.damage;
  }

 private:
  template <typename... Whys>
  [[nodiscard]] Lines of_its_kind(const Reason& why, ReasonList<Whys...> /*kinds*/) const {
    Lines lines;
    const auto word = [&](const auto* held) {
      if (held != nullptr) lines = Lines{(*this)(*held)};
      return held != nullptr;
    };
    (void)(word(why.as<Whys>()) || ...);
    return lines;
  }

  Against against_;
  const char* partner_;
  const char* old_side_;
};

void append_words(const Words& words, const Reasons& reasons, std::vector<std::string>& lines) {
  for (const Reason& why : reasons) {
    for (auto& line : words.of(why)) lines.push_back(std::move(line));
  }
}

void append_notes(const Words& words, const Reasons& reasons, std::vector<Note>& notes) {
  for (const Reason& why : reasons) {
    for (auto& line : words.of(why)) notes.push_back({why.code(), std::move(line)});
  }
}

}  // namespace

CaseResult worded(CaseJudgement judged, Against against) {
  const Words words(against);
  CaseResult& result = judged.result;
  append_notes(words, judged.reasons, result.notes);
  for (const Reason& why : judged.reasons) {
    if (why.as<reason::NoisierThanBand>() != nullptr || why.as<reason::FellToZero>() != nullptr ||
        why.as<reason::PastLimit>() != nullptr || why.as<reason::MaybeMachine>() != nullptr ||
        why.as<reason::DependsOnOrder>() != nullptr) {
      append_words(words, {why}, result.warnings);
    }
  }
  for (std::size_t round = 0; round < judged.discards.size(); ++round) {
    const auto& discard = judged.discards[round];
    if (discard) result.card_rounds[round].discarded_because = words(*discard);
  }
  return std::move(result);
}

void write_down(TestJudgement judged, const Reasons& remarks, Against against, TestResult& result) {
  const Words words(against);
  result.verdict = judged.verdict;
  result.measured = judged.measured;
  result.advisory = judged.advisory;
  result.paired = judged.against == Against::base;
  std::vector<std::string> cause;
  append_words(words, judged.cause, cause);
  result.message = join(cause, "\n");
  if (!judged.cause.empty()) result.message_code = judged.cause[0].code();
  append_notes(words, remarks, result.notes);
  append_notes(words, judged.reasons, result.notes);
  for (const Reason& why : judged.reasons) {
    for (Loosening& item : loosenings_in(why)) result.loosenings.push_back(std::move(item));
  }
  for (CaseJudgement& item : judged.cases) result.cases.push_back(worded(std::move(item), against));
}

}  // namespace perfband
