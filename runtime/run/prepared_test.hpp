#pragma once

#include <optional>
#include <string>

#include "measure/own_device.hpp"
#include "measure/reservation.hpp"
#include "measure/sampler.hpp"
#include "partner/base_build.hpp"
#include "partner/references.hpp"
#include "run/settings.hpp"

namespace perfband {

/// A test on this machine, with its device, its committed figures and its partner. The steps come
/// in this order, and each fills in more of the members, so that a failure can say how far it got.
class PreparedTest {
 public:
  PreparedTest(const TestTree& tree, const RunSettings& settings, const std::string& test);

  /// Takes the machine, and finds the device. Returns why the test cannot run here, if it cannot.
  std::optional<Reason> claim_machine();
  /// Reads the baselines. Returns why they do not apply to this build, if they do not.
  std::optional<Reason> load_profile(const std::string& profile);
  std::optional<Reason> load_timed_profile();
  /// Finds the partner of a timed test.
  Sides pair_up();

  [[nodiscard]] bool is_rebuilt_commit() const;
  /// Whether the kept reference is sound, and counts for all these cases' committed figures.
  [[nodiscard]] bool reference_stands_for(const std::vector<std::string>& cases) const;

  TestSpec spec;
  ReferenceStore store;
  Situation situation;
  Reasons remarks;
  Counterpart base;
  std::optional<Program> program;
  DeviceAnswer device;
  std::optional<ChosenReference> reference;
  std::optional<PartnerProgram> partner;

 private:
  void find_base();
  void adopt_device();
  void heed_device_debug();
  std::optional<PartnerProgram> find_partner();
  PartnerProgram program_of_base(bool is_rebuild);

  const TestTree& tree_;
  const RunSettings& settings_;
  std::optional<Reservation> reservation_;
};

}  // namespace perfband
