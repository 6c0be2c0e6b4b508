#pragma once

#include <string>
#include <vector>

#include "model/spec.hpp"

namespace perfband {

/// Settings that give a partner a folder of its own under `home` for each cache of compiled code
/// that a variable names. Some are keyed by a module's name, so both sides would run one's code.
/// `call` must have its own environment.
std::vector<std::string> own_code_caches(const TestSpec& call, const Path& home);

}  // namespace perfband
