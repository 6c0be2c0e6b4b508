#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernels/instructions.hpp"
#include "model/architecture.hpp"
#include "model/kernel_metric.hpp"

namespace perfband {

/// One compiled copy of a kernel.
struct Kernel {
  std::string symbol;
  Architecture architecture;
  bool file_local = false;    ///< Static, or in an anonymous namespace.
  std::uint32_t toolkit = 0;  ///< 129 for CUDA 12.9; 0 if the binary does not say.

  std::uint64_t registers = 0;
  std::uint64_t stack_bytes = 0;
  std::uint64_t spills = 0;  ///< Instructions that spill or refill a register.
  std::uint64_t shared_bytes = 0;
  std::uint64_t code_bytes = 0;
  std::uint64_t launch_bound = 0;            ///< Threads a block; 0 if the kernel declares none.
  std::optional<Instructions> instructions;  ///< Absent where the encoding is not known.
};

}  // namespace perfband
