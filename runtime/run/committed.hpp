#pragma once

#include "judge/situation.hpp"
#include "model/reason.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// Reads the test's baselines for `situation.profile`, and the base's if `base` is not null.
void load_committed(const TestSpec& spec, const TestSpec* base, Situation& situation,
                    Reasons& remarks);

}  // namespace perfband
