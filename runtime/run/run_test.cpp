#include "run/run_test.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/test.hpp"
#include "measure/call_environment.hpp"
#include "measure/device_debug.hpp"
#include "measure/kernel_evidence.hpp"
#include "measure/own_device.hpp"
#include "measure/profile.hpp"
#include "measure/reservation.hpp"
#include "measure/rounds.hpp"
#include "measure/steadiness.hpp"
#include "os/clock.hpp"
#include "os/cpu.hpp"
#include "partner/base_build.hpp"
#include "partner/base_files.hpp"
#include "partner/keeping.hpp"
#include "partner/origin.hpp"
#include "partner/references.hpp"
#include "report/reasons.hpp"
#include "run/committed.hpp"
#include "run/preset_calls.hpp"

namespace perfband {
namespace {

Policy policy_of(const TestSpec& spec) {
  return spec.kind == TestKind::kernels ? with_kernel_defaults(spec.policy) : spec.policy;
}

class TestRun {
 public:
  TestRun(const TestTree& tree, const RunSettings& settings, const Progress& progress,
          TestResult& result)
      : tree_(tree),
        settings_(settings),
        progress_(progress),
        result_(result),
        spec_(with_presets(tree.spec(result.test), tree)),
        store_(tree, spec_),
        chosen_(name_filter(settings.cases, "PERFBAND_CASES")) {}

  void run() {
    describe_test();
    TestJudgement judged = judge();
    const bool has_reference = std::holds_alternative<KeptReference>(situation_.partner);
    write_down(std::move(judged), remarks_, has_reference ? Against::reference : Against::base,
               result_);
    for (CaseResult& item : result_.cases) {
      if (item.verdict == Verdict::pass && !item.record && !item.gone) continue;
      item.baseline_digest = case_digest(situation_.baseline, item.name);
    }
  }

 private:
  void describe_test() {
    situation_.kind = result_.kind = spec_.kind;
    situation_.policy = result_.policy = policy_of(spec_);
    situation_.built_with = result_.measured_with = spec_.built_with;
    situation_.budget = spec_.budget;
    situation_.purpose = settings_.purpose;
    situation_.skips = settings_.skips;
    situation_.is_keepable = spec_.is_built && !spec_.is_bundled &&
                             spec_.kind != TestKind::kernels &&
                             settings_.partner != PartnerChoice::none;
    result_.labels = spec_.labels;
    result_.preset_settings = spec_.preset_settings;
    result_.run_id = settings_.run_id;
    result_.partial = !settings_.cases.empty();
    result_.recording = situation_.is_recording();
  }

  TestJudgement judge() {
    if (!spec_.skip_reason.empty()) {
      return judge_skipped(situation_, reason::Said{spec_.skip_reason});
    }
    find_base();
    // A program that chooses its device cannot be pointed at one of several, so it gets them all.
    const Reservation reservation(spec_.has_own_device ? TestKind::host : spec_.kind);
    Program program(with_own_environment(spec_, spec_));
    if (spec_.has_own_device) {
      const DeviceAnswer answer = ask_for_device(program);
      if (!answer.device) return judge_skipped(situation_, reason::NoGpu{answer.absence});
      own_device_ = answer.device;
      expect_device(*own_device_);
      if (own_device_->is_software) situation_.software_driver = own_device_->name;
      situation_.built_with["driver"] = result_.measured_with["driver"] = own_device_->driver;
    } else if (spec_.kind == TestKind::gpu) {
      const GpuProbe probe = probe_gpu();
      if (!probe.gpu) return judge_skipped(situation_, reason::NoGpu{probe.absence});
      gpu_ = probe.gpu;
      situation_.built_with["driver"] = result_.measured_with["driver"] = gpu_->driver;
    }
    heed_device_debug(program);
    return spec_.kind == TestKind::kernels ? judge_binary(program) : judge_timings(program);
  }

  void find_base() {
    if (settings_.base.empty()) return;
    base_ = counterpart_in(settings_.base, tree_, spec_);
    if (base_.spec) {
      base_.spec = with_own_presets(*base_.spec, TestTree(base_.root), spec_, tree_);
      situation_.partner =
          BaseBuild{policy_of(*base_.spec), fact(base_.spec->built_with, "call"), {}};
    } else {
      situation_.partner = BaseWithoutTest{base_.is_added};
    }
  }

  void heed_device_debug(const Program& program) {
    if (const auto file = device_debug_file(program.spec())) {
      situation_.built_with["build_type"] = result_.measured_with["build_type"] =
          with_device_debug(fact(spec_.built_with, "build_type"));
      remarks_.emplace_back(reason::DeviceDebug{*file});
    } else if (const auto slow = base_.spec
                                     ? device_debug_file(with_own_environment(*base_.spec, spec_))
                                     : std::nullopt) {
      // Such a base would hide any slowdown, and this change may be the one that drops the flag.
      base_ = {};
      situation_.partner = BaseWithoutTest{false};
      remarks_.emplace_back(reason::DeviceDebugBase{*slow});
    }
  }

  std::optional<Reason> load_profile(const std::string& profile) {
    situation_.profile = result_.profile = profile;
    load_committed(spec_, base_.spec ? &*base_.spec : nullptr, situation_, remarks_);
    result_.baseline_digest = baseline_digest(situation_.baseline);
    result_.has_profile = situation_.has_profile();
    return baseline_obstacle(situation_);
  }

  TestJudgement judge_binary(const Program& program) {
    Sides sides(program, base_.spec ? std::optional(program.alike(*base_.spec)) : std::nullopt);
    KernelEvidence evidence = read_kernel_evidence(sides);
    if (result_.partial) evidence.chosen = chosen_;
    const std::string told = fact(sides.context, "compiler");
    const auto obstacle =
        load_profile(static_profile(told.empty() ? fact(spec_.built_with, "compiler") : told));
    if (obstacle) return judge_skipped(situation_, *obstacle);
    add_remarks(sides.remarks);
    TestJudgement judged = judge_kernels(situation_, evidence);
    if (judged.against == Against::base) result_.base = base_.root;
    return judged;
  }

  TestJudgement judge_timings(Program& program) {
    const auto obstacle = load_profile(own_device_ ? device_profile(*own_device_)
                                       : gpu_      ? gpu_profile(*gpu_)
                                                   : host_profile());
    if (obstacle) return judge_skipped(situation_, *obstacle);
    forget_inherited_flags();
    if (result_.partial) program.narrow_to(chosen_);
    const auto partner = find_partner(program);
    if (partner) situation_.likeness = partner->likeness;
    // TIMEOUT counts from here, so that watching takes nothing from it.
    Sides sides(program.alike(program.spec()),
                partner ? std::optional(program.alike(partner->call)) : std::nullopt);
    sides.are_identical = situation_.likeness == Likeness::identical;
    if (own_device_) match_devices(*own_device_, sides);

    const double start = monotonic_seconds();
    const double others_before = others_cpu_seconds();
    TestEvidence evidence{time_cases(sides, chosen_, situation_, hooks())};
    evidence.crowding = crowding(others_cpu_seconds() - others_before, monotonic_seconds() - start,
                                 allowed_cores().size());
    if (sides.partner()) add_remarks(partner->remarks);
    TestJudgement judged = conclude(sides, std::move(evidence));
    if (gpu_ && sides.partner() && judged.verdict == Verdict::regressed) {
      for (auto& line : changed_kernels(partner->call.command.back(), spec_.command.back())) {
        remarks_.emplace_back(reason::Said{std::move(line)});
      }
    }
    if (!judged.measured) return judged;
    if (situation_.is_recording()) {
      keep_program(program, judged);
    } else if (situation_.is_keepable && is_rebuilt_commit()) {
      keep_commit(program, *partner, judged);
    }
    return judged;
  }

  [[nodiscard]] bool is_rebuilt_commit() const {
    return base_.spec && std::holds_alternative<KeptReference>(situation_.partner);
  }

  std::optional<PartnerProgram> find_partner(const Program& program) {
    const bool is_rebuild = settings_.partner == PartnerChoice::base_to_keep &&
                            situation_.baseline && !situation_.is_recording();
    if (situation_.is_keepable && (is_rebuild || !situation_.has_base())) {
      reference_ = choose_reference(store_, situation_, spec_, program, remarks_);
    }
    // A reference that was measured with these figures knows better than any rebuild.
    if (reference_ && (!is_rebuild || stands_for_all(situation_.baseline->cases))) {
      base_ = {};
      situation_.partner = reference_->stored.figures;
      return reference_->program;
    }
    if (base_.spec) {
      PartnerProgram base = separate_from_change(spec_, program, *base_.spec);
      const auto recorded = std::get<BaseBuild>(situation_.partner).baseline;
      if (is_rebuild && recorded) {
        situation_.partner =
            figures_of_commit(*recorded, program_digest(settings_.sources, *base_.spec, base.call));
      }
      return base;
    }
    return std::nullopt;
  }

  template <typename Cases>
  [[nodiscard]] bool stands_for_all(const Cases& cases) const {
    return reference_ && reference_->program.likeness != Likeness::doubtful &&
           std::all_of(cases.begin(), cases.end(), [&](const auto& entry) {
             return kept_case(situation_, reference_->stored.figures, entry.first) != nullptr;
           });
  }

  [[nodiscard]] RoundHooks hooks() const {
    const auto watch = [this] { return gpu_ ? std::optional(GpuWatch(*gpu_)) : std::nullopt; };
    const auto progress = [this](int rounds, std::size_t open, std::size_t all) {
      progress_(fmt::format("round {}, {} of {} still open", rounds, open, count_of(all, "case")));
    };
    return {watch, progress};
  }

  void add_remarks(const Reasons& more) {
    remarks_.insert(remarks_.end(), more.begin(), more.end());
  }

  TestJudgement conclude(Sides& sides, TestEvidence evidence) {
    add_remarks(sides.remarks);
    evidence.partner_names = std::move(sides.partner_names);
    if (result_.partial) evidence.chosen = chosen_;
    evidence.has_filter = !spec_.filter.empty();
    TestJudgement judged = judge_test(situation_, std::move(evidence));
    if (judged.against == Against::base) result_.base = base_.root;
    return judged;
  }

  void keep_program(const Program& program, TestJudgement& judged) {
    result_.origin = program_digest(settings_.sources, spec_, program.spec());
    KeptReference figures;
    bool is_kept_already = reference_ && situation_.likeness == Likeness::identical;
    for (CaseJudgement& item : judged.cases) {
      if (!item.to_keep) continue;
      figures.cases[item.result.name] = *item.to_keep;
      item.result.standing = standing_of(item.to_keep->entry, item.to_keep->standing);
      is_kept_already =
          is_kept_already && item.against == Against::reference && !item.result.record;
    }
    if (!situation_.is_keepable || figures.cases.empty() || is_kept_already) return;
    // The new one's standing comes from that one, which stays the more exact.
    const bool spares = reference_ && judged.against == Against::reference &&
                        situation_.likeness != Likeness::doubtful;
    keep_reference(store_, situation_, spec_, {spec_, program, figures},
                   spares ? reference_->stored.folder : "", hooks(), remarks_);
  }

  void keep_commit(const Program& program, const PartnerProgram& commit,
                   const TestJudgement& judged) {
    KeptReference figures;
    for (const CaseJudgement& item : judged.cases) {
      if (item.partner_to_keep) figures.cases[item.result.name] = *item.partner_to_keep;
    }
    if (commit.likeness == Likeness::doubtful || figures.cases.empty() ||
        stands_for_all(figures.cases)) {
      return;
    }
    keep_reference(store_, situation_, spec_, {*base_.spec, program.alike(commit.call), figures},
                   reference_ ? reference_->stored.folder : "", hooks(), remarks_);
  }

  const TestTree& tree_;
  const RunSettings& settings_;
  const Progress& progress_;
  TestResult& result_;
  TestSpec spec_;
  ReferenceStore store_;
  NameFilter chosen_;
  Counterpart base_;
  std::optional<Gpu> gpu_;
  std::optional<OwnDevice> own_device_;
  std::optional<ChosenReference> reference_;
  Situation situation_;
  Reasons remarks_;
};

}  // namespace

void run_test(const TestTree& tree, const RunSettings& settings, const Progress& progress,
              TestResult& result) {
  TestRun(tree, settings, progress, result).run();
}

}  // namespace perfband
