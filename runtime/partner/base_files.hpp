#pragma once

#include "measure/program.hpp"
#include "partner/partner.hpp"

namespace perfband {

/// Points a base's call at its own files where it can, and finds out what it still shares with the
/// change, whose call is `own` and which `change` runs. Throws RunFailure if the change itself
/// runs the base's code.
PartnerProgram separate_from_change(const TestSpec& own, const Program& change, TestSpec base);

}  // namespace perfband
