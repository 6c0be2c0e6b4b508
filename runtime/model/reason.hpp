#pragma once

#include <algorithm>
#include <any>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "model/acceptance.hpp"
#include "model/policy.hpp"

/// Why the judge decided as it did. report/reasons.cpp has the words for each. Results store the
/// codes, so none may change.
namespace perfband::reason {

/// The words of a benchmark, its reader or the system. They are passed on and never searched.
struct Said {
  static constexpr auto code = "said";
  std::string text;
};

// Why a figure cannot be gated, or not against another.
struct NoValue {
  static constexpr auto code = "no_value";
};
struct NotFinite {
  static constexpr auto code = "not_finite";
  std::string metric;
};
struct MetricAbsent {
  static constexpr auto code = "metric_absent";
  std::string metric;
  std::vector<std::string> reported;
};
struct ImpossibleTime {
  static constexpr auto code = "impossible_time";
  double seconds = 0;
};
struct OtherFigure {
  static constexpr auto code = "other_figure";
  Expectation before;
  Expectation now;
};
struct OtherMethod {
  static constexpr auto code = "other_method";
  std::string key;
  std::string before;
  std::string now;
};
struct OtherDirection {
  static constexpr auto code = "other_direction";
  Better before = Better::lower;
};
struct LimitUnchecked {
  static constexpr auto code = "limit_unchecked";
  std::string metric;
};
using Flaw = std::variant<Said, NoValue, NotFinite, MetricAbsent, ImpossibleTime, OtherFigure,
                          OtherMethod, OtherDirection, LimitUnchecked>;

// Why a round was discarded.
struct Cycles {
  static constexpr auto code = "cycles";
  double seconds = 0;
  double clock_hz = 0;
};
struct ClockFell {
  static constexpr auto code = "clock_fell";
  Cycles now;
  Cycles before;
};
struct PartnersClockFell {
  static constexpr auto code = "partners_clock_fell";
  Cycles now;
  Cycles before;
  bool hides_slowdown = false;
};
struct GpuInUse {
  static constexpr auto code = "gpu_in_use";
  unsigned others = 0;
};
using Disturbance = std::variant<Said, ClockFell, PartnersClockFell, GpuInUse>;

// Of one case.
struct Unpaired {
  static constexpr auto code = "unpaired";
  Flaw partners_flaw;
};
struct SkippedDespiteBaseline {
  static constexpr auto code = "skipped_despite_baseline";
  std::string message;
};
struct NotMeasured {
  static constexpr auto code = "not_measured";
};
struct NothingToCompareWith {
  static constexpr auto code = "nothing_to_compare_with";
};
struct UnpairedWithoutProfile {
  static constexpr auto code = "unpaired_without_profile";
};
struct NotInReference {
  static constexpr auto code = "not_in_reference";
};
struct Discarded {
  static constexpr auto code = "discarded";
  std::size_t rounds = 0;
  Disturbance last;
};
struct SharedGpu {
  static constexpr auto code = "shared_gpu";
};
struct TooUnsteady {
  static constexpr auto code = "too_unsteady";
};
struct SamplesOverlap {
  static constexpr auto code = "samples_overlap";
};
struct FewDigits {
  static constexpr auto code = "few_digits";
  std::string unit;
  double last_digit = 0;
  double share = 0;  ///< Of the figure.
};
struct NoisierThanBand {
  static constexpr auto code = "noisier_than_band";
  std::string metric;
  std::string unit;
  double tolerance = 0;
  double needed = 0;
};
struct FellToZero {
  static constexpr auto code = "fell_to_zero";
  std::string metric;
  double before = 0;
};
struct Allowance {
  static constexpr auto code = "allowance";
  std::string unit;
  double base_committed = 0;
  double committed = 0;
  double base = 0;
  double limit = 0;
};
struct AcceptedAllowance {
  static constexpr auto code = "accepted_allowance";
  std::string unit;
  double base = 0;
  double limit = 0;
};
struct Accepted {
  static constexpr auto code = "accepted";
  Acceptance acceptance;
};
struct MayLackData {
  static constexpr auto code = "may_lack_data";
};
struct CannotDeclare {
  static constexpr auto code = "cannot_declare";
};
struct Drifted {
  static constexpr auto code = "drifted";
  std::string unit;
  double own = 0;
  double committed = 0;
};
struct DriftNotForgiven {
  static constexpr auto code = "drift_not_forgiven";
};
/// The partner never came near its record.
struct NotReproduced {
  static constexpr auto code = "not_reproduced";
  std::string unit;
  double best = 0;
  double record = 0;
  double limit = 0;
  bool is_rebuilt = false;  ///< A commit that is not known to be the figure's origin.
};
/// The same, under a baseline from before there was a limit.
struct NotReproducedYet {
  static constexpr auto code = "not_reproduced_yet";
  NotReproduced distance;
};
/// Host code left its band with no partner, by no more than a machine's speed varies.
struct MaybeMachine {
  static constexpr auto code = "maybe_machine";
};
/// It left the band of a figure that another compiler gave.
struct OtherCompiler {
  static constexpr auto code = "other_compiler";
  std::string recorded;
  std::string now;
};
/// It left its band as built, and not on fresh copies in other layouts. Both are changes.
struct LayoutOnly {
  static constexpr auto code = "layout_only";
  std::string metric;
  double as_built = 0;
  double over_layouts = 0;
};
struct Borderline {
  static constexpr auto code = "borderline";
  std::string metric;
};
struct DependsOnOrder {
  static constexpr auto code = "depends_on_order";
  double change = 0;  ///< After the earlier cases, against without them.
};
struct TailMoved {
  static constexpr auto code = "tail_moved";
  double change = 0;  ///< Of the 95th percentile.
};
struct WorkChanged {
  static constexpr auto code = "work_changed";
  std::vector<Activity> before;
  std::vector<Activity> after;
};

// Of one kernel.
struct KernelChanged {
  static constexpr auto code = "kernel_changed";
  Metrics before;
  Metrics after;
};
struct KernelDrifted {
  static constexpr auto code = "kernel_drifted";
  KernelChanged change;  ///< Since its baseline.
};
struct SinceRelease {
  static constexpr auto code = "since_release";
  std::string profile;
  KernelChanged change;
};
struct NewKernel {
  static constexpr auto code = "new_kernel";
  Metrics figures;
  bool is_welcome = false;
};
struct KernelRemoved {
  static constexpr auto code = "kernel_removed";
  bool is_of_harness = false;
};
struct ArchitectureDropped {
  static constexpr auto code = "architecture_dropped";
  std::string instead;  ///< The case that its cards now run, if there is one.
};
struct KernelDeclared {
  static constexpr auto code = "kernel_declared";
};
struct RecordedAlready {
  static constexpr auto code = "recorded_already";
};
struct WorseThanRival {
  static constexpr auto code = "worse_than_rival";
  std::string name;
  bool is_same_kernel = false;  ///< On the architecture that its cards used before.
};
struct WorseAtOldLaunch {
  static constexpr auto code = "worse_at_old_launch";
};
struct OnlyLarger {
  static constexpr auto code = "only_larger";
};
struct PastLimit {
  static constexpr auto code = "past_limit";
  std::string metric;
  double figure = 0;
  double limit = 0;
  std::optional<double> exception;  ///< What its baseline allows it.
};

// Of a static test.
struct SameBinary {
  static constexpr auto code = "same_binary";
  std::string file;
};
struct OtherRelease {
  static constexpr auto code = "other_release";
  std::string profile;
  std::size_t worse = 0;
  std::size_t better = 0;
  std::size_t alike = 0;
  std::size_t added = 0;
  std::size_t removed = 0;
};
/// The change declares a kernel worse than the base's, whose baseline did not say how good it was.
struct UnseenInDiff {
  static constexpr auto code = "unseen_in_diff";
  std::string kernel;
  std::string metric;
  double base = 0;
  double now = 0;
};

// Of a test.
struct NoGpu {
  static constexpr auto code = "no_gpu";
  std::string absence;
};
struct UnrecordedSoftware {
  static constexpr auto code = "unrecorded_software";
  std::string driver;
  std::string profile;
};
/// Of a test whose results name no device.
struct UnrecordedDevice {
  static constexpr auto code = "unrecorded_device";
  std::string profile;
};
struct DeviceGone {
  static constexpr auto code = "device_gone";
  std::string profile;
};
struct DeviceUnconfirmed {
  static constexpr auto code = "device_unconfirmed";
  std::string profile;
};
struct DeviceOfHostTest {
  static constexpr auto code = "device_of_host_test";
  std::string device;
};
struct OtherBuildType {
  static constexpr auto code = "other_build_type";
  std::string recorded;
  std::string now;
};
struct NoProfile {
  static constexpr auto code = "no_profile";
  std::string folder;
  bool is_static = false;
};
struct NoCaseChosen {
  static constexpr auto code = "no_case_chosen";
};
struct MeasuredNothing {
  static constexpr auto code = "measured_nothing";
  bool has_filter = false;
  bool is_relative = false;
};
struct SkippedEveryCase {
  static constexpr auto code = "skipped_every_case";
};
struct StrictSkip {
  static constexpr auto code = "strict_skip";
};
struct PolicyDiffers {
  static constexpr auto code = "policy_differs";
  std::string profile;
};
struct PolicyLoosened {
  static constexpr auto code = "policy_loosened";
  Policy base;
  Policy now;
};
struct CallChanged {
  static constexpr auto code = "call_changed";
  std::string before;
  std::string now;
};
struct FactChanged {
  static constexpr auto code = "fact_changed";
  std::string key;
  std::string before;
  std::string now;
};
/// A timed test is held to the figures of another compiler's release.
struct UnrecordedCompiler {
  static constexpr auto code = "unrecorded_compiler";
  FactChanged change;
};
struct OnlyInBase {
  static constexpr auto code = "only_in_base";
  std::vector<std::string> names;
  bool is_unseen_in_diff = false;  ///< The test has no baseline anywhere.
};
struct UnusedPattern {
  static constexpr auto code = "unused_pattern";
  std::string pattern;
};
struct Identical {
  static constexpr auto code = "identical";
};
struct Crowded {
  static constexpr auto code = "crowded";
  double share = 0;  ///< Of the cores, taken by other programs.
};
struct MaybeLayout {
  static constexpr auto code = "maybe_layout";
};
struct NoReference {
  static constexpr auto code = "no_reference";
};
struct NoIndependentBase {
  static constexpr auto code = "no_independent_base";
};

// Of measuring.
struct PartnerFailed {
  static constexpr auto code = "partner_failed";
  std::string failure;
};
struct OneAtATime {
  static constexpr auto code = "one_at_a_time";
};
struct TakesNoTurns {
  static constexpr auto code = "takes_no_turns";
  std::string program;
};
struct PartnerTakesNoTurns {
  static constexpr auto code = "partner_takes_no_turns";
};
struct DeviceDebug {
  static constexpr auto code = "device_debug";
  std::string file;
};
struct DeviceDebugBase {
  static constexpr auto code = "device_debug_base";
  std::string file;
};
/// Why the two sides may share something that the change altered.
struct Doubt {
  static constexpr auto code = "doubt";
  enum class Cause { altered_file, server, one_source_tree };
  Cause cause = Cause::altered_file;
  std::string subject;
};
struct Unwatched {
  static constexpr auto code = "unwatched";
  std::string cause;
};
struct ReferenceNotKept {
  static constexpr auto code = "reference_not_kept";
  std::string cause;
};
/// A copy did not measure as its original did.
struct BadCopy {
  static constexpr auto code = "bad_copy";
  std::vector<std::string> cases;
  std::string failure;  ///< Empty if it ran, and did more or less work.
};
struct ReferenceKept {
  static constexpr auto code = "reference_kept";
};
struct ReferenceUnusable {
  static constexpr auto code = "reference_unusable";
  std::string cause;
};
struct ReferenceDropped {
  static constexpr auto code = "reference_dropped";
  std::string damage;
};

}  // namespace perfband::reason

namespace perfband {

template <typename... Whys>
struct ReasonList {
  template <typename Why>
  static constexpr bool has = (std::is_same_v<Why, Whys> || ...);
};

using AllReasons = ReasonList<
    reason::Said, reason::Flaw, reason::Disturbance, reason::Cycles, reason::Unpaired,
    reason::SkippedDespiteBaseline, reason::NotMeasured, reason::NothingToCompareWith,
    reason::UnpairedWithoutProfile, reason::NotInReference, reason::Discarded, reason::TooUnsteady,
    reason::SamplesOverlap, reason::NoisierThanBand, reason::FellToZero, reason::Allowance,
    reason::CannotDeclare, reason::Drifted, reason::DriftNotForgiven, reason::DependsOnOrder,
    reason::TailMoved, reason::KernelChanged, reason::KernelDrifted, reason::SinceRelease,
    reason::NewKernel, reason::KernelRemoved, reason::KernelDeclared, reason::RecordedAlready,
    reason::WorseThanRival, reason::WorseAtOldLaunch, reason::OnlyLarger, reason::PastLimit,
    reason::OtherRelease, reason::UnseenInDiff, reason::SameBinary, reason::WorkChanged,
    reason::NoGpu, reason::OtherBuildType, reason::NoProfile, reason::NoCaseChosen,
    reason::MeasuredNothing, reason::SkippedEveryCase, reason::StrictSkip, reason::PolicyDiffers,
    reason::PolicyLoosened, reason::CallChanged, reason::FactChanged, reason::OnlyInBase,
    reason::Identical, reason::Crowded, reason::MaybeLayout, reason::NoReference,
    reason::NoIndependentBase, reason::PartnerFailed, reason::OneAtATime, reason::DeviceDebug,
    reason::DeviceDebugBase, reason::NotReproduced, reason::NotReproducedYet, reason::Unwatched,
    reason::ReferenceNotKept, reason::BadCopy, reason::ReferenceKept, reason::ReferenceUnusable,
    reason::Doubt, reason::ReferenceDropped, reason::SharedGpu, reason::UnusedPattern,
    reason::UnrecordedSoftware, reason::MaybeMachine, reason::OtherCompiler, reason::Borderline,
    reason::LayoutOnly, reason::TakesNoTurns, reason::PartnerTakesNoTurns,
    reason::UnrecordedCompiler, reason::ArchitectureDropped, reason::UnrecordedDevice,
    reason::DeviceGone, reason::DeviceUnconfirmed, reason::DeviceOfHostTest, reason::FewDigits,
    reason::AcceptedAllowance, reason::Accepted, reason::MayLackData>;

/// Any one of those. A variant of so many is slow to compile, in every unit that copies it.
class Reason {
 public:
  template <typename Why, typename = std::enable_if_t<AllReasons::has<Why>>,
            typename = decltype(Why::code)>
  Reason(Why why) : code_(Why::code), why_(std::move(why)) {}
  Reason(reason::Flaw flaw);
  Reason(reason::Disturbance disturbance);

  [[nodiscard]] const char* code() const { return code_; }
  /// Null for any other kind.
  template <typename Why>
  [[nodiscard]] const Why* as() const {
    return std::any_cast<Why>(&why_);
  }

 private:
  const char* code_;
  std::any why_;
};

using Reasons = std::vector<Reason>;

template <typename Why>
bool has_reason(const Reasons& reasons) {
  return std::any_of(reasons.begin(), reasons.end(),
                     [](const Reason& why) { return why.as<Why>() != nullptr; });
}

}  // namespace perfband
