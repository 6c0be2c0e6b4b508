#include "run/run_test.hpp"

#include <memory>
#include <utility>

#include "base/text.hpp"
#include "judge/test.hpp"
#include "measure/kernel_evidence.hpp"
#include "measure/profile.hpp"
#include "measure/rounds.hpp"
#include "measure/steadiness.hpp"
#include "os/clock.hpp"
#include "os/cpu.hpp"
#include "partner/keeping.hpp"
#include "partner/origin.hpp"
#include "report/reasons.hpp"
#include "run/prepared_test.hpp"
#include "store/baselines.hpp"

namespace perfband {
namespace {

class TestRun {
 public:
  TestRun(const TestTree& tree, const RunSettings& settings, const Progress& progress,
          TestResult& result)
      : settings_(settings),
        progress_(progress),
        result_(result),
        test_(tree, settings, result.test),
        situation_(test_.situation),
        chosen_(name_filter(settings.cases, "PERFBAND_CASES")) {}

  void run() {
    TestJudgement judged;
    try {
      judged = judge();
    } catch (const std::exception&) {
      describe_test();
      throw;
    }
    describe_test();
    const bool has_reference = std::holds_alternative<KeptReference>(situation_.partner);
    write_down(std::move(judged), test_.remarks, has_reference ? Against::reference : Against::base,
               result_);
    for (CaseResult& item : result_.cases) {
      if (item.verdict == Verdict::pass && !item.record && !item.gone) continue;
      item.baseline_digest = case_digest(situation_.baseline, item.name);
    }
  }

 private:
  void describe_test() {
    result_.kind = situation_.kind;
    result_.policy = situation_.policy;
    result_.measured_with = situation_.built_with;
    result_.labels = test_.spec.labels;
    result_.preset_settings = test_.spec.preset_settings;
    result_.run_id = settings_.run_id;
    result_.partial = is_partial();
    result_.recording = situation_.is_recording();
    result_.profile = situation_.profile;
    if (!situation_.profile.empty()) result_.baseline_digest = baseline_digest(situation_.baseline);
    result_.has_profile = situation_.has_profile();
  }

  [[nodiscard]] bool is_partial() const { return !settings_.cases.empty(); }

  TestJudgement judge() {
    if (const auto obstacle = test_.claim_machine()) return judge_skipped(situation_, *obstacle);
    TestJudgement judged = situation_.kind == TestKind::kernels ? judge_binary() : judge_timings();
    if (judged.against == Against::base) result_.base = test_.base.root;
    return judged;
  }

  TestJudgement judge_binary() {
    const Program& program = *test_.program;
    const auto& base = test_.base.spec;
    Sides sides(program, base ? std::optional(program.alike(*base)) : std::nullopt);
    KernelEvidence evidence = read_kernel_evidence(sides);
    if (is_partial()) evidence.chosen = chosen_;
    const std::string told = fact(sides.context, "compiler");
    const auto obstacle = test_.load_profile(
        static_profile(told.empty() ? fact(situation_.built_with, "compiler") : told));
    if (obstacle) return judge_skipped(situation_, *obstacle);
    add_remarks(sides.remarks);
    return judge_kernels(situation_, evidence);
  }

  TestJudgement judge_timings() {
    if (const auto obstacle = test_.load_timed_profile())
      return judge_skipped(situation_, *obstacle);
    Sides sides = test_.pair_up();
    TestJudgement judged = judge_test(situation_, measure(sides));
    if (test_.device.gpu && sides.partner() && judged.verdict == Verdict::regressed) {
      for (auto& line :
           changed_kernels(test_.partner->call.command.back(), test_.spec.command.back())) {
        test_.remarks.emplace_back(reason::Said{std::move(line)});
      }
    }
    for (CaseJudgement& item : judged.cases) {
      const CaseResult& result = item.result;
      const bool gave_up = fails(result.verdict, false) && result.checks.empty() && !result.gone;
      if (gave_up && test_.spec.is_bundled) item.reasons.emplace_back(reason::MayLackData{});
    }
    if (!judged.measured) return judged;
    if (test_.is_rebuilt_commit()) {
      if (situation_.is_keepable) keep_commit(judged);
    } else if (test_.reference) {
      note_successors(*test_.reference, judged.cases, test_.remarks);
    }
    if (situation_.is_recording()) keep_program(judged);
    return judged;
  }

  TestEvidence measure(Sides& sides) {
    const double start = monotonic_seconds();
    const double others_before = others_cpu_seconds();
    TestEvidence evidence{time_cases(sides, chosen_, situation_, hooks())};
    evidence.crowding = crowding(others_cpu_seconds() - others_before, monotonic_seconds() - start,
                                 allowed_cores().size());
    evidence.named_device = fact(sides.context, "device");
    if (test_.device.gpu) refuse_other_vendor(*test_.device.gpu, evidence.named_device);
    if (sides.partner()) add_remarks(test_.partner->remarks);
    add_remarks(sides.remarks);
    evidence.partner_names = std::move(sides.partner_names);
    if (is_partial()) evidence.chosen = chosen_;
    evidence.has_filter = !test_.spec.filter.empty();
    return evidence;
  }

  [[nodiscard]] RoundHooks hooks() const {
    const auto watch = [&gpu = test_.device.gpu, seen = std::make_shared<Sightings>()] {
      return gpu ? std::optional(GpuWatch(*gpu, *seen)) : std::nullopt;
    };
    const auto progress = [this](int rounds, std::size_t open, std::size_t all) {
      progress_(fmt::format("round {}, {} of {} still open", rounds, open, count_of(all, "case")));
    };
    return {watch, progress};
  }

  void add_remarks(const Reasons& more) {
    test_.remarks.insert(test_.remarks.end(), more.begin(), more.end());
  }

  void keep(const ReferenceCandidate& candidate, bool spares_reference) {
    keep_reference(test_.store, situation_, test_.spec, candidate,
                   spares_reference && test_.reference ? test_.reference->stored.folder : "",
                   hooks(), test_.remarks);
  }

  void keep_program(TestJudgement& judged) {
    result_.origin = program_digest(settings_.sources, test_.spec, test_.program->spec());
    KeptReference figures;
    bool is_kept_already = test_.reference && situation_.likeness == Likeness::identical;
    for (CaseJudgement& item : judged.cases) {
      if (!item.to_keep) continue;
      figures.cases[item.result.name] = *item.to_keep;
      item.result.standing = standing_of(item.to_keep->entry, item.to_keep->standing);
      is_kept_already =
          is_kept_already && item.against == Against::reference && !item.result.record;
    }
    if (!situation_.is_keepable || figures.cases.empty() || is_kept_already) return;
    // The new one's standing comes from the earlier, which stays the more exact.
    keep({test_.spec, *test_.program, figures},
         judged.against == Against::reference && situation_.likeness != Likeness::doubtful &&
             !has_reason<reason::PartnerTakesNoTurns>(test_.remarks));
  }

  void keep_commit(const TestJudgement& judged) {
    KeptReference figures;
    std::vector<std::string> names;
    for (const CaseJudgement& item : judged.cases) {
      if (!item.partner_to_keep) continue;
      names.push_back(item.result.name);
      add_successor(item, figures.cases[item.result.name] = *item.partner_to_keep);
    }
    if (situation_.likeness == Likeness::doubtful || names.empty() ||
        test_.reference_stands_for(names)) {
      return;
    }
    TestSpec call = test_.partner->call;
    rename_cases(figures.cases, reversed(std::exchange(call.renamed_cases, {})));
    keep({*test_.base.spec, test_.program->alike(call), figures}, true);
  }

  const RunSettings& settings_;
  const Progress& progress_;
  TestResult& result_;
  PreparedTest test_;
  const Situation& situation_;
  NameFilter chosen_;
};

}  // namespace

void run_test(const TestTree& tree, const RunSettings& settings, const Progress& progress,
              TestResult& result) {
  TestRun(tree, settings, progress, result).run();
}

}  // namespace perfband
