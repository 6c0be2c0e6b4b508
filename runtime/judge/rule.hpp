#pragma once

#include <optional>
#include <string>

#include "judge/sequential.hpp"
#include "judge/situation.hpp"
#include "model/reason.hpp"

namespace perfband {

/// The strictest of CMake's policy and the reviewed ones, so that loosening waits for a review.
Policy policy_in_force(const Situation& situation, const Case& measured);

/// Whether CMake's policy and every reviewed one say so.
bool is_advisory(const Situation& situation);

/// Whether a static test lets kernels come and go with no update.
bool welcomes_new_kernels(const Situation& situation);

/// How the policy and the call differ from the reviewed ones.
Reasons unreviewed_changes(const Situation& situation);

/// `value`, moved as `from` was moved to `to`: by the same factor or, from zero, the same amount.
double moved_like(double value, double from, double to);

/// The bounds around a base's figure. A change that moves the baseline moves one of them alike.
Bounds bounds_around_base(double base, std::optional<double> base_committed,
                          std::optional<double> committed, const Band& band);

}  // namespace perfband
