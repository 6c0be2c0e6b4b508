#include "run/settings.hpp"

#include "base/text.hpp"
#include "os/environment.hpp"
#include "partner/origin.hpp"

namespace perfband {

RunSettings RunSettings::from_environment() {
  RunSettings settings;
  if (environment_flag("PERFBAND_STRICT")) settings.skips = Skips::fail;
  if (environment_flag("PERFBAND_RECORD")) {
    settings.purpose = environment_flag("PERFBAND_FORCE") ? Purpose::record_anew : Purpose::record;
  }
  const std::string base = environment("PERFBAND_BASE");
  if (equal_ignoring_case(trim(base), "none")) {
    settings.partner = PartnerChoice::none;
  } else if (!base.empty()) {
    settings.base = base;
    settings.partner =
        environment_flag("PERFBAND_KEEP_BASE") ? PartnerChoice::base_to_keep : PartnerChoice::base;
  }
  settings.sources = environment(sources_variable);
  settings.cases = environment("PERFBAND_CASES");
  settings.run_id = environment("PERFBAND_RUN_ID");
  return settings;
}

}  // namespace perfband
