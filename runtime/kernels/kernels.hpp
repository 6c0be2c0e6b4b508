#pragma once

#include <vector>

#include "model/case.hpp"
#include "model/launch.hpp"
#include "os/files.hpp"

namespace perfband {

/// Whether the file starts like an ELF file, a fat binary or a static library.
bool is_binary_with_code(const Path& path);

/// Whether the file holds device code that -G has left unoptimised. False if it cannot be read.
bool has_device_debug_code(const Path& path);

/// One case for each kernel and architecture, such as "gemm<float> [sm_90]", with metrics and no
/// median. context["compiler"] is "nvcc-13.0" or the like, if all kernels agree on it.
/// Throws Error for a binary that is corrupt, of an unknown layout, or without compiled kernels.
Measurement read_kernels(const Path& binary, const std::vector<DeclaredLaunch>& launches = {});

}  // namespace perfband
