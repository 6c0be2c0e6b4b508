#include "model/occupancy.hpp"

#include <algorithm>

namespace perfband {
namespace {

struct SmLimits {
  std::uint32_t architecture;
  std::uint32_t warps;
  std::uint32_t blocks;
  std::uint32_t shared_kib;
};

constexpr SmLimits sm_limits[] = {{50, 64, 32, 64},   {52, 64, 32, 96},   {53, 64, 32, 64},
                                  {60, 64, 32, 64},   {61, 64, 32, 96},   {62, 64, 32, 64},
                                  {70, 64, 32, 96},   {72, 64, 32, 96},   {75, 32, 16, 64},
                                  {80, 64, 32, 164},  {86, 48, 16, 100},  {87, 48, 16, 164},
                                  {88, 48, 16, 100},  {89, 48, 24, 100},  {90, 64, 32, 228},
                                  {100, 64, 32, 228}, {101, 48, 24, 228}, {103, 64, 32, 228},
                                  {110, 48, 24, 228}, {120, 48, 24, 100}, {121, 48, 24, 100}};

const SmLimits& limits_of(std::uint32_t architecture) {
  const SmLimits* nearest = sm_limits;
  for (const SmLimits& limits : sm_limits) {
    if (limits.architecture <= architecture) nearest = &limits;
  }
  return *nearest;
}

std::uint64_t units_for(std::uint64_t amount, std::uint64_t unit) {
  return amount / unit + (amount % unit == 0 ? 0 : 1);
}

// Each partition of an SM has its share of the registers, and gives them to warps 256 at a time.
std::uint64_t warps_that_registers_allow(const Block& block) {
  const std::uint64_t partitions = block.architecture == 60 ? 2 : 4;
  const std::uint64_t units = units_for(block.registers * warp_threads, 256);
  return 65536 / 256 / partitions / std::max<std::uint64_t>(units, 1) * partitions;
}

std::uint64_t blocks_that_shared_memory_allows(const Block& block, const SmLimits& limits) {
  const bool reserves = limits.architecture >= 80;
  const std::uint64_t unit = reserves ? 128 : 256;
  const std::uint64_t units = units_for(block.shared_bytes, unit) + (reserves ? 1024 / unit : 0);
  return std::uint64_t{limits.shared_kib} * 1024 / unit / std::max<std::uint64_t>(units, 1);
}

}  // namespace

std::uint64_t assumed_block_threads(std::uint64_t launch_bound) {
  return launch_bound == 0 ? 256 : std::min<std::uint64_t>(launch_bound, 1024);
}

std::uint64_t warps_per_sm(const Block& block) {
  const SmLimits& limits = limits_of(block.architecture);
  const std::uint64_t block_warps =
      std::max<std::uint64_t>(units_for(block.threads, warp_threads), 1);
  return block_warps * std::min({std::uint64_t{limits.blocks}, limits.warps / block_warps,
                                 warps_that_registers_allow(block) / block_warps,
                                 blocks_that_shared_memory_allows(block, limits)});
}

std::uint32_t limits_used_for(std::uint32_t architecture) {
  return limits_of(architecture).architecture;
}

}  // namespace perfband
