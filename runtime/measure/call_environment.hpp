#pragma once

#include <vector>

#include "model/spec.hpp"

namespace perfband {

/// `call` with all that it needs set in `environment`, over this process's.
///
/// CTest has given this process the variables of `change`, the test that it runs. They are taken
/// out, so that each side gets its own only. `inherited` may lead the other variables' paths
/// elsewhere.
TestSpec with_own_environment(TestSpec call, const TestSpec& change,
                              const PathReplacement& inherited = {});

/// Where the loader looks for the libraries of a call that has its own environment.
std::vector<Path> library_search_path(const TestSpec& call);

}  // namespace perfband
