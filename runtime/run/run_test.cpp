#include "run/run_test.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/test.hpp"
#include "measure/device_debug.hpp"
#include "measure/kernel_evidence.hpp"
#include "measure/own_device.hpp"
#include "measure/profile.hpp"
#include "measure/reservation.hpp"
#include "measure/rounds.hpp"
#include "measure/steadiness.hpp"
#include "os/clock.hpp"
#include "os/cpu.hpp"
#include "os/supervision.hpp"
#include "partner/base_build.hpp"
#include "partner/base_files.hpp"
#include "partner/references.hpp"
#include "report/reasons.hpp"
#include "run/committed.hpp"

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
        spec_(tree.spec(result.test)),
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
    Program program(spec_, monotonic_seconds() + spec_.timeout);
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
    heed_device_debug();
    return spec_.kind == TestKind::kernels ? judge_binary(program) : judge_timings(program);
  }

  void find_base() {
    if (settings_.base.empty()) return;
    base_ = counterpart_in(settings_.base, tree_, spec_);
    if (base_.spec) {
      situation_.partner =
          BaseBuild{policy_of(*base_.spec), fact(base_.spec->built_with, "call"), {}};
    } else {
      situation_.partner = BaseWithoutTest{base_.is_added};
    }
  }

  void heed_device_debug() {
    if (const auto file = device_debug_file(spec_)) {
      situation_.built_with["build_type"] = result_.measured_with["build_type"] =
          with_device_debug(fact(spec_.built_with, "build_type"));
      remarks_.emplace_back(reason::DeviceDebug{*file});
    } else if (const auto slow = base_.spec ? device_debug_file(*base_.spec) : std::nullopt) {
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
    const bool runs_partner = partner && (partner->likeness == Likeness::separate ||
                                          partner->likeness == Likeness::doubtful);
    Sides sides(program, runs_partner ? std::optional(program.alike(partner->spec)) : std::nullopt);
    if (own_device_) match_devices(*own_device_, sides);

    const double start = monotonic_seconds();
    const double others_before = others_cpu_seconds();
    TestEvidence evidence{time_cases(sides)};
    evidence.crowding = crowding(others_cpu_seconds() - others_before, monotonic_seconds() - start,
                                 allowed_cores().size());
    if (partner && (!runs_partner || sides.partner())) add_remarks(partner->remarks);
    if (situation_.likeness == Likeness::identical) {
      for (const auto& item : evidence.cases) sides.partner_names.push_back(item.result.name);
    }
    TestJudgement judged = conclude(sides, std::move(evidence));
    if (gpu_ && sides.partner() && judged.verdict == Verdict::regressed) {
      for (auto& line : changed_kernels(partner->spec.command.back(), spec_.command.back())) {
        remarks_.emplace_back(reason::Said{std::move(line)});
      }
    }
    if (situation_.is_keepable && judged.measured) keep(program, partner, judged);
    return judged;
  }

  const Footprint& footprint_of(const Program& program) {
    if (!footprint_) program.survey(footprint_.emplace());
    return *footprint_;
  }

  std::optional<PartnerProgram> find_partner(const Program& program) {
    if (base_.spec) return separate_from_change(program, footprint_of(program), *base_.spec);
    if (situation_.has_base() || !situation_.is_keepable) return std::nullopt;
    const auto used = [&]() -> const Footprint& { return footprint_of(program); };
    const auto reference = choose_reference(store_, situation_, program, used, remarks_);
    if (!reference) return std::nullopt;
    situation_.partner = reference->figures;
    return prepare_reference(*reference, program, used());
  }

  std::vector<CaseJudgement> take_rounds(Sampler& sampler) {
    const auto watch = [&] { return gpu_ ? std::optional(GpuWatch(*gpu_)) : std::nullopt; };
    const auto progress = [&](int rounds, std::size_t open, std::size_t all) {
      progress_(fmt::format("round {}, {} of {} still open", rounds, open, count_of(all, "case")));
    };
    return judge_in_rounds(sampler, chosen_, situation_, {watch, progress});
  }

  std::vector<CaseJudgement> time_cases(Sides& sides) {
    try {
      const bool gains_from_turns =
          !sides.candidate().on_gpu() || sides.partner() || !sides.reference().empty();
      const auto sampler = gains_from_turns ? turn_sampler(sides) : nullptr;
      return take_rounds(sampler ? *sampler : *whole_process_sampler(sides));
    } catch (const FailedTogether&) {
      kill_leftover_processes(0);
      sides.partner_names.clear();
    }
    auto cases = take_rounds(*whole_process_sampler(sides));
    const auto failed_alone = [](const CaseJudgement& item) {
      return item.result.verdict == Verdict::error || item.result.pairing == Pairing::unpaired;
    };
    if (std::none_of(cases.begin(), cases.end(), failed_alone)) {
      sides.remarks.emplace_back(reason::OneAtATime{});
    }
    return cases;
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

  void keep(const Program& program, const std::optional<PartnerProgram>& partner,
            const TestJudgement& judged) {
    StoredReference reference{{}, situation_.profile, spec_, {}};
    auto& cases = reference.figures.cases;
    const Footprint* used = nullptr;
    if (situation_.is_recording()) {
      for (const CaseJudgement& item : judged.cases) {
        if (item.to_keep) cases[item.result.name] = *item.to_keep;
      }
      if (!cases.empty()) used = &footprint_of(program);
    } else if (settings_.partner == PartnerChoice::base_to_keep &&
               judged.against == Against::base) {
      const auto recorded = std::get<BaseBuild>(situation_.partner).baseline.value_or(Baseline());
      for (const auto& [name, entry] : recorded.cases) {
        cases[name] = {entry.expected, entry.expected};
      }
      reference.spec = *base_.spec;
      if (!cases.empty()) used = &partner->used;
    }
    try {
      if (used != nullptr) {
        keep_reference(store_, std::move(reference), *used, judged.against == Against::reference);
      }
    } catch (const std::runtime_error& error) {
      // The figures are sound all the same.
      remarks_.emplace_back(reason::ReferenceDropped{error.what()});
    }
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
  std::optional<Footprint> footprint_;
  Situation situation_;
  Reasons remarks_;
};

}  // namespace

void run_test(const TestTree& tree, const RunSettings& settings, const Progress& progress,
              TestResult& result) {
  TestRun(tree, settings, progress, result).run();
}

}  // namespace perfband
