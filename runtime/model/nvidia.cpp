#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/text.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

constexpr std::string_view sm_prefix = "sm_";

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

class Nvidia final : public Vendor {
 public:
  [[nodiscard]] std::optional<Architecture> architecture_named(
      std::string_view name) const override {
    if (!starts_with(name, sm_prefix)) return std::nullopt;
    const std::size_t end =
        std::min(name.find_first_not_of("0123456789", sm_prefix.size()), name.size());
    return Architecture{this, std::string(name.substr(0, end)), std::string(name.substr(end))};
  }

  [[nodiscard]] std::string cards(const Architecture& code) const override {
    const bool is_alone_in_family = code.processor == "sm_90";
    return code.variant == "a" && !is_alone_in_family ? code.name() : code.processor;
  }

  [[nodiscard]] std::optional<std::uint64_t> preference(const Architecture& card,
                                                        const Architecture& code) const override {
    const std::uint64_t has = nvidia_number(card);
    const std::uint64_t needs = nvidia_number(code);
    const bool runs = code.variant == "a" ? has == needs : has / 10 == needs / 10 && has >= needs;
    if (!runs) return std::nullopt;
    return 4 * needs + (code.variant == "a" ? 2 : 0) + (code.variant == "f" ? 1 : 0);
  }

  [[nodiscard]] std::optional<std::uint64_t> warps_per_sm(const Architecture& code,
                                                          const Block& block) const override {
    const SmLimits& limits = limits_of(nvidia_number(code));
    const std::uint64_t block_warps =
        std::max<std::uint64_t>(units_for(block.threads, block.warp_threads), 1);
    return block_warps * std::min({std::uint64_t{limits.blocks}, limits.warps / block_warps,
                                   warps_that_registers_allow(block, limits) / block_warps,
                                   blocks_that_shared_memory_allows(block, limits)});
  }

  [[nodiscard]] std::string limits_used_for(const Architecture& code) const override {
    return nvidia_architecture(limits_of(nvidia_number(code)).architecture).processor;
  }

 private:
  // Each partition of an SM has its share of the registers, and gives them to warps 256 at a time.
  static std::uint64_t warps_that_registers_allow(const Block& block, const SmLimits& limits) {
    const std::uint64_t partitions = limits.architecture == 60 ? 2 : 4;
    const std::uint64_t units = units_for(block.registers * block.warp_threads, 256);
    return 65536 / 256 / partitions / std::max<std::uint64_t>(units, 1) * partitions;
  }

  static std::uint64_t blocks_that_shared_memory_allows(const Block& block,
                                                        const SmLimits& limits) {
    const bool reserves = limits.architecture >= 80;
    const std::uint64_t unit = reserves ? 128 : 256;
    const std::uint64_t units = units_for(block.shared_bytes, unit) + (reserves ? 1024 / unit : 0);
    return std::uint64_t{limits.shared_kib} * 1024 / unit / std::max<std::uint64_t>(units, 1);
  }
};

}  // namespace

const Vendor& nvidia() {
  static const Nvidia vendor;
  return vendor;
}

Architecture nvidia_architecture(std::uint32_t number, std::string variant) {
  return {&nvidia(), fmt::format("{}{}", sm_prefix, number), std::move(variant)};
}

std::uint32_t nvidia_number(const Architecture& architecture) {
  const std::string& name = architecture.processor;
  std::uint32_t number = 0;
  std::from_chars(name.data() + sm_prefix.size(), name.data() + name.size(), number);
  return number;
}

}  // namespace perfband
