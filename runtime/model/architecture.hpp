#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace perfband {

class Vendor;

/// What one block of a kernel takes of an SM.
struct Block {
  std::uint64_t threads = 0;
  std::uint64_t registers = 0;     ///< A thread.
  std::uint64_t shared_bytes = 0;  ///< Static and dynamic.
  std::uint64_t scalar_registers = 0;
  std::uint64_t warp_threads = 32;
};

/// What machine code is compiled for.
struct Architecture {
  const Vendor* vendor = nullptr;
  std::string processor;  ///< "sm_90" or "gfx90a".
  std::string variant;    ///< "a", "f", ":xnack-" or none.

  [[nodiscard]] std::string name() const { return processor + variant; }
};

/// The two parts of "gemm<64> [sm_90]". A baseline holds them only in that form.
struct KernelOnArchitecture {
  std::string kernel;
  Architecture architecture;

  [[nodiscard]] std::string case_name() const;
};

/// Nothing for a case that is not a kernel's.
std::optional<KernelOnArchitecture> split_case_name(const std::string& name);

}  // namespace perfband
