#pragma once

#include "kernels/reading.hpp"

namespace perfband {

void read_nvidia_code(BinaryReading& reading);

/// Whether it holds code that was compiled with -G.
bool has_nvidia_debug_code(const BinaryReading& reading);

}  // namespace perfband
