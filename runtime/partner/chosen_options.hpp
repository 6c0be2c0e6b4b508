#pragma once

#include "partner/checkout.hpp"

namespace perfband {

/// The entries of a build's cache that its user chose. A base must keep its own defaults, or a
/// change to one would reach both sides.
///
/// A cache does not tell the two apart, so this configures a copy of the work tree without them.
CMakeCache chosen_options(const TestTree& tree);

}  // namespace perfband
