#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/name_filter.hpp"
#include "formats/formats.hpp"
#include "measure/fresh_copy.hpp"
#include "model/baseline.hpp"
#include "os/footprint.hpp"
#include "os/process.hpp"
#include "os/result_slot.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// A test's benchmark, in this build, the base's or a kept reference. Every fault is a RunFailure.
class Program {
 public:
  /// `spec` must have its own environment. Its TIMEOUT counts from now.
  explicit Program(TestSpec spec);

  /// Another side's program, with the same chosen cases. Its TIMEOUT is this one's, from now.
  [[nodiscard]] Program alike(TestSpec spec) const;

  [[nodiscard]] const TestSpec& spec() const { return spec_; }
  [[nodiscard]] bool on_gpu() const { return spec_.kind == TestKind::gpu; }
  /// Whether the runner sets the program's cases and repetitions with Google Benchmark's flags.
  [[nodiscard]] bool is_steerable() const { return format_.name == "google" && uses_flags_; }
  [[nodiscard]] bool is_overdue() const;
  /// The name under which a case is judged, from the program's own.
  [[nodiscard]] std::string present_name(const std::string& name) const;

  /// Asks a steerable program for its cases, and from then on runs only the chosen ones and their
  /// references. Other programs still run all theirs.
  void narrow_to(const NameFilter& chosen);

  /// From now on, results that name any other device, or none, are a failure.
  void expect_device(std::optional<std::string> name) { device_ = std::move(name); }

  /// Cases keep the names that an earlier release gave them, if the baseline has those.
  void keep_names_of(const Baseline& baseline);

  /// The same program, run from new files in which its code is shifted.
  [[nodiscard]] Program run_from(std::shared_ptr<const FreshCopy> copy) const;
  [[nodiscard]] bool is_shifted() const { return copy_ && copy_->is_shifted(); }

  /// One fresh process. It may report more cases than `selectors` (empty for all) asks for.
  /// `repetitions` applies to steerable host programs.
  [[nodiscard]] Measurement run(const std::vector<std::string>& selectors, int repetitions) const;

  /// One fresh process, in which a steerable program gives each case about that long.
  [[nodiscard]] Measurement run_for(double seconds) const;

  /// Runs it once to learn what it uses, as far as that works. It is no measurement, and whatever
  /// goes wrong in it may be the watching's fault.
  [[nodiscard]] Footprint watch() const;

  /// The parts of run(), for a caller that offers the process turns in between.
  [[nodiscard]] ResultSlot result_slot() const;
  [[nodiscard]] Launch launch(const Path& output, const std::vector<std::string>& selectors,
                              int repetitions, std::optional<double> seconds = {}) const;
  [[nodiscard]] Measurement collect(Process& process, const ResultSlot& slot) const;

 private:
  [[nodiscard]] Measurement read(const Path& file, const std::string& name) const;
  [[nodiscard]] Footprint watch(const ResultSlot& slot) const;
  void require_good_end(const Process& process, const Path& output) const;
  void name_and_choose(std::vector<Case>& cases) const;
  void require_expected_device(Measurement& measurement) const;

  TestSpec spec_;
  Format format_;
  double deadline_;
  bool names_output_;
  bool uses_flags_;
  NameFilter chosen_;
  std::optional<std::string> device_;
  std::shared_ptr<const std::set<std::string>> recorded_names_;
  std::shared_ptr<const FreshCopy> copy_;
  mutable bool is_first_run_ = true;
  std::vector<std::string> all_selectors_;  // Empty unless narrowed.
};

inline std::string device_or_none(const std::string& name) {
  return name.empty() ? "a device that it does not name" : name;
}

/// Throws RunFailure if the programs that have ended left processes behind, after killing those.
void refuse_leftover_processes();

/// Takes the variables that stand for Google Benchmark's flags out of this process's environment,
/// where they would choose the cases or the output. A test's own ENVIRONMENT still applies.
void forget_inherited_flags();

}  // namespace perfband
