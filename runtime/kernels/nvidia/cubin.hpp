#pragma once

#include <string_view>

#include "binary/elf.hpp"
#include "kernels/kernel.hpp"

namespace perfband {

/// For a cubin outside a fat binary. It does not tell sm_100f from sm_100.
Architecture architecture_of_cubin(const Elf& cubin);

/// Adds the kernels in one module's machine code.
void read_cubin(std::string_view bytes, const Architecture& architecture, DeviceCode& code);

}  // namespace perfband
