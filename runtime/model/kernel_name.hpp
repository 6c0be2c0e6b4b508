#pragma once

#include <string>
#include <string_view>

namespace perfband {

/// A kernel's name without all that changes between builds of the same source.
struct KernelName {
  std::string name;        ///< "gemm<float>"
  std::string parameters;  ///< "(float*, int)"; only overloads show it.
  std::string file;        ///< "gemm_cu", where the symbol tells; only namesakes show it.
};

KernelName parse_kernel_name(std::string_view symbol);

/// Whether it is one that perfband's CUDA harness links into a benchmark. Earlier releases recorded
/// those.
bool is_harness_kernel(std::string_view name);

/// At most 100 characters. A name that loses anything ends in a hash of the whole.
std::string shorten_kernel_name(const std::string& name);

}  // namespace perfband
