#pragma once

#include <string_view>

#include "kernels/reading.hpp"

namespace perfband {

bool starts_fatbin(std::string_view bytes);

/// Whether a module in this section was compiled with -G.
bool has_debug_module(std::string_view section, const Release& release);

/// Adds the kernels in a .nv_fatbin section.
void read_fatbin(std::string_view section, BinaryReading& reading);

}  // namespace perfband
