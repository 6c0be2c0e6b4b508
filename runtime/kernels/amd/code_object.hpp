#pragma once

#include <string_view>

#include "kernels/kernel.hpp"

namespace perfband {

/// Adds the kernels in one target's ELF file.
void read_code_object(std::string_view bytes, DeviceCode& code);

}  // namespace perfband
