#pragma once

#include "partner/partner.hpp"

namespace perfband {

/// Gives a base's program its own files where it can, and finds out what it still shares with the
/// change, which used `used`. Throws RunFailure if the change itself runs the base's code.
PartnerProgram separate_from_change(const Program& change, const Footprint& used, TestSpec base);

}  // namespace perfband
