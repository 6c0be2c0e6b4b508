#pragma once

#include <string>

#include "base/path.hpp"

namespace perfband {

/// The running perfband program.
Path own_program();

/// How a user starts it in a shell: by its name if PATH has that, or else by its path.
std::string own_command();

}  // namespace perfband
