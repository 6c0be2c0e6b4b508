#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/policy.hpp"

/// Why the judge decided as it did. report/reasons.cpp has the words for each.
namespace perfband::reason {

/// The words of a benchmark, its reader or the system. They are passed on and never searched.
struct Said {
  std::string text;
};

// Why a figure cannot be gated, or not against another.
struct NoValue {};
struct NotFinite {
  std::string metric;
};
struct MetricAbsent {
  std::string metric;
  std::vector<std::string> reported;
};
struct ImpossibleTime {
  double seconds = 0;
};
struct OtherFigure {
  Expectation before;
  Expectation now;
};
struct OtherMethod {
  std::string key;
  std::string before;
  std::string now;
};
struct OtherDirection {
  Better before = Better::lower;
};
struct LimitUnchecked {
  std::string metric;
};
using Flaw = std::variant<Said, NoValue, NotFinite, MetricAbsent, ImpossibleTime, OtherFigure,
                          OtherMethod, OtherDirection, LimitUnchecked>;

// Why a round was discarded.
struct Cycles {
  double seconds = 0;
  double clock_hz = 0;
};
struct ClockFell {
  Cycles now;
  Cycles before;
};
struct GpuInUse {
  unsigned others = 0;
};
using Disturbance = std::variant<Said, ClockFell, GpuInUse>;

// Of one case.
struct Unpaired {
  Flaw partners_flaw;
};
struct SkippedDespiteBaseline {
  std::string message;
};
struct NotMeasured {};
struct NothingToCompareWith {};
struct UnpairedWithoutProfile {};
struct NotInReference {};
struct Discarded {
  std::size_t rounds = 0;
  Disturbance last;
};
struct SharedGpu {};
struct TooUnsteady {};
struct SamplesOverlap {};
struct NoisierThanBand {
  std::string metric;
  std::string unit;
  double tolerance = 0;
  double needed = 0;
};
struct FellToZero {
  std::string metric;
  double before = 0;
};
struct Allowance {
  std::string unit;
  double base_committed = 0;
  double committed = 0;
  double base = 0;
  double limit = 0;
};
struct CannotDeclare {};
struct Drifted {
  std::string unit;
  double own = 0;
  double committed = 0;
};
struct DriftNotForgiven {};
struct DependsOnOrder {
  double change = 0;  ///< After the earlier cases, against without them.
};
struct TailMoved {
  double change = 0;  ///< Of the 95th percentile.
};
struct WorkChanged {
  std::vector<Activity> before;
  std::vector<Activity> after;
};

// Of one kernel.
struct KernelChanged {
  Metrics before;
  Metrics after;
};
struct KernelDrifted {
  KernelChanged change;  ///< Since its baseline.
};
struct SinceRelease {
  std::string profile;
  KernelChanged change;
};
struct NewKernel {
  Metrics figures;
  bool is_welcome = false;
};
struct KernelRemoved {};
struct KernelDeclared {};
struct RecordedAlready {};
struct WorseThanRival {
  std::string name;
};
struct WorseAtOldLaunch {};
struct OnlyLarger {};
struct PastLimit {
  std::string metric;
  double figure = 0;
  double limit = 0;
  std::optional<double> exception;  ///< What its baseline allows it.
};

// Of a static test.
struct SameBinary {
  std::string file;
};
struct OtherRelease {
  std::string profile;
  std::size_t worse = 0;
  std::size_t better = 0;
  std::size_t alike = 0;
  std::size_t added = 0;
  std::size_t removed = 0;
};
/// The change declares a kernel worse than the base's, whose baseline did not say how good it was.
struct UnseenInDiff {
  std::string kernel;
  std::string metric;
  double base = 0;
  double now = 0;
};

// Of a test.
struct NoGpu {
  std::string absence;
};
struct UnrecordedSoftware {
  std::string driver;
  std::string profile;
};
struct OtherBuildType {
  std::string recorded;
  std::string now;
};
struct NoProfile {
  std::string folder;
};
struct NoCaseChosen {};
struct MeasuredNothing {
  bool has_filter = false;
  bool is_relative = false;
};
struct SkippedEveryCase {};
struct StrictSkip {};
struct PolicyDiffers {
  std::string profile;
};
struct PolicyLoosened {
  Policy base;
  Policy now;
};
struct CallChanged {
  std::string before;
  std::string now;
};
struct FactChanged {
  std::string key;
  std::string before;
  std::string now;
};
struct OnlyInBase {
  std::vector<std::string> names;
};
struct UnusedPattern {
  std::string pattern;
};
struct Identical {};
struct MachineDrifted {
  std::size_t cases = 0;
  double change = 0;
};
struct Crowded {
  double share = 0;  ///< Of the cores, taken by other programs.
};
struct MaybeLayout {};
struct NoReference {};
struct NoIndependentBase {};

// Of measuring.
struct PartnerFailed {
  std::string failure;
};
struct OneAtATime {};
struct DeviceDebug {
  std::string file;
};
struct DeviceDebugBase {
  std::string file;
};
struct UsesAlteredFile {
  std::string file;
};
/// Why the two sides may share something that the change altered.
struct Doubt {
  enum class Cause { unwatched, server, one_source_tree };
  Cause cause = Cause::unwatched;
  std::string subject;
};
struct ReferenceDropped {
  std::string damage;
};

}  // namespace perfband::reason

namespace perfband {

using Reason = std::variant<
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
    reason::Identical, reason::MachineDrifted, reason::Crowded, reason::MaybeLayout,
    reason::NoReference, reason::NoIndependentBase, reason::PartnerFailed, reason::OneAtATime,
    reason::DeviceDebug, reason::DeviceDebugBase, reason::UsesAlteredFile, reason::Doubt,
    reason::ReferenceDropped, reason::SharedGpu, reason::UnusedPattern, reason::UnrecordedSoftware>;
using Reasons = std::vector<Reason>;

}  // namespace perfband
