#pragma once

#include <string>

#include "judge/situation.hpp"
#include "model/reason.hpp"

namespace perfband {

/// The strictest of CMake's policy and the reviewed ones, so that loosening waits for a review.
Policy policy_in_force(const Situation& situation, const Case& measured);

/// Whether CMake's policy and every reviewed one say so.
bool is_advisory(const Situation& situation);

/// Whether a static test lets kernels come and go with no update.
bool welcomes_new_kernels(const Situation& situation);

/// A baseline keeps the defaults of the release that wrote it until it is measured again.
Policy with_earlier_defaults(Policy configured, const Policy& committed);

/// How the policy and the call differ from the reviewed ones, and what was accepted.
Reasons unreviewed_changes(const Situation& situation);

}  // namespace perfband
