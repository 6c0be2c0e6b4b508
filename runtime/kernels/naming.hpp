#pragma once

#include <string>
#include <vector>

#include "kernels/kernel.hpp"

namespace perfband {

struct NamedKernel {
  std::string case_name;
  const Kernel* kernel;
};

/// Gives the kernels unique names, and sorts by those. The first of several copies of a kernel
/// stands for them all, and is given the worst of their figures.
std::vector<NamedKernel> name_kernels(DeviceCode& code);

}  // namespace perfband
