#pragma once

#include <string_view>

#include "kernels/reading.hpp"

namespace perfband {

/// Whether these bytes start one of clang's offload bundles, compressed or not.
bool starts_bundle(std::string_view bytes);

void read_amd_code(BinaryReading& reading);

}  // namespace perfband
