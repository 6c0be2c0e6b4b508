#pragma once

#include <cstdint>

namespace perfband {

constexpr std::uint64_t warp_threads = 32;

/// What one block of a kernel takes of an SM.
struct Block {
  std::uint32_t architecture = 0;
  std::uint64_t threads = 0;
  std::uint64_t registers = 0;     ///< A thread.
  std::uint64_t shared_bytes = 0;  ///< Static and dynamic.
};

/// The block size where a test declares none: the kernel's launch bound, or else 256.
std::uint64_t assumed_block_threads(std::uint64_t launch_bound);

/// How many warps fit on one SM; 0 if not even one block does.
std::uint64_t warps_per_sm(const Block& block);

/// The architecture whose limits are used: this one if it is known, or else the nearest before it.
std::uint32_t limits_used_for(std::uint32_t architecture);

}  // namespace perfband
