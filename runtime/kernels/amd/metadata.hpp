#pragma once

#include <string_view>
#include <vector>

#include "kernels/kernel.hpp"

namespace perfband {

/// The kernels that a note NT_AMDGPU_METADATA describes, without what only their code tells.
std::vector<Kernel> read_amd_metadata(std::string_view message_pack);

}  // namespace perfband
