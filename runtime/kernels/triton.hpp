#pragma once

#include "kernels/kernel.hpp"
#include "os/files.hpp"

namespace perfband {

/// If Triton made this file of machine code, adds what the files beside it say of its kernel: the
/// shared memory that it is launched with, and what tells it from its other specialisations.
void add_triton_facts(const Path& machine_code, Kernel& kernel);

}  // namespace perfband
