#pragma once

#include "store/test_tree.hpp"

namespace perfband {

/// The test's call, with the variables that a preset has set for this run.
TestSpec with_presets(const TestSpec& spec, const TestTree& tree);

/// A base's call, with what its own presets make of the change's settings. A bundle has none, so it
/// gets the change's.
TestSpec with_own_presets(const TestSpec& base, const TestTree& base_tree, const TestSpec& change,
                          const TestTree& tree);

}  // namespace perfband
