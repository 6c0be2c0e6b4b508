#include "run/run_test.hpp"

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "kernels/kernels.hpp"
#include "os/clock.hpp"
#include "os/supervision.hpp"
#include "run/absent_cases.hpp"
#include "run/base_build.hpp"
#include "run/profile.hpp"
#include "run/reservation.hpp"
#include "run/rounds.hpp"

namespace perfband {
namespace {

class TestRun {
 public:
  TestRun(const TestTree& tree, const RunSettings& settings, const Progress& progress,
          TestResult& result)
      : tree_(tree),
        settings_(settings),
        progress_(progress),
        result_(result),
        spec_(tree.spec(result.test)),
        chosen_(name_filter(settings.cases, "PERFBAND_CASES")) {}

  void run() {
    describe_test();
    if (!spec_.skip_reason.empty()) return skip(spec_.skip_reason);
    if (!settings_.base.empty()) counterpart_ = counterpart_in(settings_.base, tree_, spec_);
    const std::optional<TestSpec>& base_spec = counterpart_.spec;

    const Reservation reservation(spec_.kind, [&] { progress_("waiting for another perf test"); });
    if (spec_.kind == "gpu") {
      const GpuProbe probe = probe_gpu();
      if (!probe.gpu) return skip("it needs a GPU: " + probe.absence);
      gpu_ = probe.gpu;
      result_.measured_with["driver"] = gpu_->driver;
    }
    const double deadline = monotonic_seconds() + spec_.timeout;
    const auto program_of = [&](const TestSpec& spec) {
      Program program(spec, deadline);
      if (result_.partial && spec.kind != "static") program.narrow_to(chosen_);
      return program;
    };
    Subjects subjects(program_of(spec_),
                      base_spec ? std::optional(program_of(*base_spec)) : std::nullopt);
    std::unique_ptr<Sampler> sampler;
    if (spec_.kind == "static") sampler = kernel_sampler(subjects);
    result_.profile = profile(subjects);
    if (const std::string conflict = load_standard(); !conflict.empty()) {
      return skip(conflict + "; use that build type, or update with PERFBAND_FORCE=1");
    }
    result_.cases = sampler ? judge(*sampler) : time_cases(subjects);
    result_.notes.insert(result_.notes.end(), subjects.notes.begin(), subjects.notes.end());
    conclude(subjects);
  }

 private:
  void describe_test() {
    result_.kind = spec_.kind;
    result_.labels = spec_.labels;
    result_.run_id = settings_.run_id;
    result_.partial = !settings_.cases.empty();
    result_.recording = settings_.recording;
    result_.measured_with = spec_.built_with;
    result_.policy = spec_.kind == "static" ? with_kernel_defaults(spec_.policy) : spec_.policy;
  }

  void skip(const std::string& reason) {
    result_.verdict = settings_.strict ? Verdict::error : Verdict::skipped;
    result_.message = reason + (settings_.strict ? "\nPERFBAND_STRICT makes this skip fail." : "");
  }

  [[nodiscard]] std::string profile(const Subjects& subjects) const {
    if (spec_.kind == "host") return host_profile();
    if (gpu_) return gpu_profile(*gpu_);
    const std::string told = fact(subjects.context, "compiler");
    return static_profile(told.empty() ? fact(spec_.built_with, "compiler") : told);
  }

  // Returns why the baseline does not apply to this build, if so.
  std::string load_standard() {
    auto baseline = load_baseline(baseline_path(spec_.baseline_dir, result_.profile, spec_.name));
    result_.baseline_digest = baseline_digest(baseline);
    standard_.configured = result_.policy;
    standard_.recording = settings_.recording;
    standard_.has_profile =
        settings_.recording || std::filesystem::is_directory(spec_.baseline_dir / result_.profile);
    result_.has_profile = standard_.has_profile;
    standard_.has_base = !settings_.base.empty();
    standard_.kind = spec_.kind;
    standard_.budget = spec_.budget;
    if (counterpart_.spec) load_base_baseline();
    result_.advisory = spec_.policy.advisory;
    if (!standard_.has_profile && standard_.has_base) load_other_profiles();
    if (!baseline) return "";
    heed_policy(baseline->policy, result_.profile);
    for (const auto& entry : baseline->cases) committed_names_.push_back(entry.first);
    if (settings_.force) return "";
    note_differences(*baseline);
    // Ratios to another reference are other figures.
    if (baseline->policy.reference != spec_.policy.reference) baseline->cases.clear();
    standard_.baseline = baseline;
    return build_type_conflict(baseline->measured_with, fact(spec_.built_with, "build_type"));
  }

  // It only declares slowdowns, so the pair can do without it, and the change may be its fix.
  void load_base_baseline() {
    try {
      const auto baseline = load_baseline(
          baseline_path(counterpart_.spec->baseline_dir, result_.profile, spec_.name));
      if (baseline && baseline->policy.reference == spec_.policy.reference) {
        standard_.base_baseline = baseline;
      }
    } catch (const Error& error) {
      result_.notes.push_back(fmt::format("the base's baseline is unusable: {}", error.what()));
    }
  }

  // A machine with no profile has no figures, but the others' bands and cases bind it too.
  void load_other_profiles() {
    for (const auto& other : list_profiles(spec_.baseline_dir)) {
      const auto baseline = load_baseline(baseline_path(spec_.baseline_dir, other, spec_.name));
      if (!baseline) continue;
      heed_policy(baseline->policy, other);
      for (const auto& entry : baseline->cases) names_elsewhere_.insert(entry.first);
    }
  }

  void heed_policy(const Policy& committed, const std::string& profile) {
    result_.advisory = result_.advisory && committed.advisory;
    // An update judges by the policy that it is about to write.
    if (settings_.recording || committed == result_.policy) return;
    standard_.committed.push_back(committed);
    result_.notes.push_back(fmt::format(
        "CMake's policy differs from the baseline's in {}, so the stricter applies until that is "
        "updated; update-baselines-policy rewrites the bands in every profile",
        profile));
  }

  void note_differences(const Baseline& baseline) {
    if (const auto keys = unknown_keys(baseline); !keys.empty()) {
      result_.notes.push_back("the baseline has keys that are kept but have no effect: " +
                              join(keys, ", "));
    }
    for (const char* key : {"driver", "compiler"}) {
      const std::string before = fact(baseline.measured_with, key);
      const std::string now = fact(result_.measured_with, key);
      if (before.empty() || now.empty() || before == now) continue;
      result_.notes.push_back(fmt::format("the {} was {} and is now {}", key, before, now));
    }
  }

  std::vector<CaseResult> judge(Sampler& sampler) {
    const auto condition = [&] {
      return gpu_ ? std::optional(gpu_condition(*gpu_)) : std::nullopt;
    };
    const auto progress = [&](int rounds, std::size_t open, std::size_t all) {
      progress_(fmt::format("round {}, {} of {} still open", rounds, open, count_of(all, "case")));
    };
    return judge_in_rounds(sampler, chosen_, standard_, {condition, progress});
  }

  std::vector<CaseResult> time_cases(Subjects& subjects) {
    if (!gpu_ || subjects.base() || !subjects.reference().empty()) {
      try {
        if (const auto sampler = turn_sampler(subjects)) return judge(*sampler);
      } catch (const DoesNotFit&) {
        kill_leftover_processes(0);
        subjects.base_names.clear();
        subjects.notes.emplace_back(
            "base and change do not fit on the GPU together, for its memory or its compute mode, "
            "so they ran one after the other");
      }
    }
    return judge(*whole_process_sampler(subjects));
  }

  // On a machine with no profile, the base's cases that any baseline still lists are expected.
  [[nodiscard]] std::vector<std::string> expected_names(const Subjects& subjects) const {
    std::vector<std::string> names = committed_names_;
    for (const auto& name : subjects.base_names) {
      if (names_elsewhere_.count(name) != 0) names.push_back(name);
    }
    return names;
  }

  void conclude(const Subjects& subjects) {
    auto& cases = result_.cases;
    if (cases.empty() && result_.partial) return skip("PERFBAND_CASES matches none of its cases");
    if (cases.empty()) {
      throw RunFailure("the benchmark measured nothing{}{}",
                       subjects.reference().empty() ? "" : " to compare with RELATIVE_TO",
                       spec_.filter.empty() ? "" : "; check that FILTER matches a case");
    }
    const auto count = [&](auto test) { return std::count_if(cases.begin(), cases.end(), test); };
    if (count([](auto& item) { return item.rounds > 0 || fails(item.verdict, false); }) == 0) {
      result_.verdict = Verdict::error;
      result_.message = "the benchmark measured nothing: it skipped every case";
      return;
    }
    result_.measured = true;
    result_.paired = count([](auto& item) { return item.pairing == Pairing::paired; }) > 0;
    if (result_.paired) result_.base = counterpart_.root;
    const bool pair_alone = !standard_.has_profile && (result_.paired || counterpart_.is_added);
    if (pair_alone) settle_by_pair_alone(result_, subjects.base_names, chosen_);
    add_missing_cases(cases, expected_names(subjects), chosen_);
    result_.verdict = overall_verdict(cases, result_.advisory);
    if (!standard_.has_profile && !pair_alone && result_.verdict == Verdict::new_case) {
      skip(fmt::format("there are no baselines for this machine yet: {} does not exist",
                       (spec_.baseline_dir / result_.profile).string()));
    }
    if (gpu_ && subjects.base() &&
        count([](auto& item) { return item.verdict == Verdict::regressed; }) > 0) {
      for (auto& line :
           changed_kernels(subjects.base()->spec().command.back(), spec_.command.back())) {
        result_.notes.push_back(std::move(line));
      }
    }
  }

  const TestTree& tree_;
  const RunSettings& settings_;
  const Progress& progress_;
  TestResult& result_;
  TestSpec spec_;
  NameFilter chosen_;
  Counterpart counterpart_;
  std::optional<Gpu> gpu_;
  Standard standard_;
  std::vector<std::string> committed_names_;
  std::set<std::string> names_elsewhere_;
};

}  // namespace

void run_test(const TestTree& tree, const RunSettings& settings, const Progress& progress,
              TestResult& result) {
  TestRun(tree, settings, progress, result).run();
}

}  // namespace perfband
