#pragma once

#include <string>

#include "judge/situation.hpp"

namespace perfband {

/// What PERFBAND_BASE asks a test to take turns with.
enum class PartnerChoice {
  kept_reference,
  none,
  base,
  base_to_keep,  ///< `perfband against` built the commit that recorded the baselines.
};

/// The environment variables that steer a test's run.
struct RunSettings {
  Purpose purpose = Purpose::check;
  Skips skips = Skips::pass;
  PartnerChoice partner = PartnerChoice::kept_reference;
  std::string base;
  std::string sources;  ///< A digest, of the build that may be kept.
  std::string cases;
  std::string run_id;

  static RunSettings from_environment();
};

}  // namespace perfband
