#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/acceptance.hpp"
#include "model/baseline.hpp"
#include "model/test_kind.hpp"

namespace perfband {

/// `record_anew` (PERFBAND_FORCE) sets the committed figures aside.
enum class Purpose { check, record, record_anew };

/// What a test that cannot be judged comes to: PERFBAND_STRICT.
enum class Skips { pass, fail };

struct NoPartner {};

struct BaseBuild {
  Policy policy;
  std::string call;
  std::optional<Baseline> baseline;  ///< Against it, the change declares a slowdown.
  Acceptance accepted{};             ///< Since the base, for figures that its baseline lacks.
};

struct BaseWithoutTest {
  /// It has other tests of this kind, and none that is gone. So this is neither a renamed test nor
  /// an unrelated build.
  bool is_added = false;
};

struct KeptCase {
  Expectation entry;  ///< The baseline's, when the program was kept.
  /// The program's own figures on the baseline's scale. They differ from `entry` where it had
  /// moved within the band, which an update must not forgive.
  Expectation standing;
  /// False for a rebuilt commit not known to be the figures' origin. Its time must show it.
  bool is_proven = true;
  /// Figures that were measured beside it since. They are on its scale, so it counts for them too.
  std::vector<Expectation> successors{};
};

struct KeptReference {
  std::map<std::string, KeptCase> cases;
};

/// What a test's program takes turns with.
using Partner = std::variant<NoPartner, BaseBuild, BaseWithoutTest, KeptReference>;

/// How what the two sides run, load and read compares.
enum class Likeness {
  separate,   ///< The partner uses nothing that the change altered.
  identical,  ///< Both hold the same files, byte for byte.
  doubtful,   ///< They may share something that the change altered.
};

/// What is known of the device that a GPU test runs on.
enum class DeviceKind {
  card,
  software,  ///< A driver that runs on the host's processor.
  unnamed,   ///< Only PERFBAND_GPU_PROFILE says that it is a card.
};

struct OtherRelease {
  std::string profile;
  Baseline baseline;
};

/// All that the judge knows of a test, apart from its measurements.
struct Situation {
  TestKind kind = TestKind::unknown;
  Policy policy;     ///< CMake's.
  Facts built_with;  ///< Build type, compiler, device, driver and call.
  double budget = 0;
  Purpose purpose = Purpose::check;
  Skips skips = Skips::pass;
  bool is_keepable = false;  ///< An update keeps its program as a reference.

  std::string profile;
  DeviceKind device = DeviceKind::card;
  std::string absent_folder;  ///< The profile's folder, if it does not exist.
  std::optional<Baseline> baseline;
  bool is_origin =
      false;  ///< In an update: the baseline's figures were measured from this program.
  std::map<std::string, Baseline> other_profiles;  ///< Where a base stands in for the profile.
  std::optional<OtherRelease> other_release;       ///< Of CUDA, for a static test with no baseline.

  Partner partner;
  Likeness likeness = Likeness::separate;

  [[nodiscard]] bool is_recording() const { return purpose != Purpose::check; }
  /// An update creates the profile.
  [[nodiscard]] bool has_profile() const { return absent_folder.empty() || is_recording(); }
  [[nodiscard]] bool has_base() const {
    return std::holds_alternative<BaseBuild>(partner) ||
           std::holds_alternative<BaseWithoutTest>(partner);
  }
};

}  // namespace perfband
