// tests/benchmarks/amd_agreement.py holds the occupancy against LLVM's, and a processor belongs in
// the table only once it agrees.
#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

// What stands for an SM has four SIMDs: a compute unit up to gfx9, and then a workgroup processor.
constexpr std::uint64_t simds = 4;
constexpr std::uint64_t block_shared_kib = 64;

struct UnitLimits {
  std::uint64_t simd_waves;
  std::uint64_t simd_registers;  ///< These two are of a wave of 64 lanes.
  std::uint64_t register_step;
  std::uint64_t barriers;
  std::uint64_t shared_kib;
  bool has_few_scalar_registers;
};

constexpr UnitLimits gcn{10, 256, 4, 16, 64, true};
constexpr UnitLimits cdna2{8, 512, 8, 16, 64, true};
constexpr UnitLimits rdna1{20, 512, 4, 32, 128, false};
constexpr UnitLimits rdna2{16, 512, 8, 32, 128, false};
constexpr UnitLimits large_rdna3{16, 768, 12, 32, 128, false};

constexpr std::pair<std::string_view, const UnitLimits*> unit_limits[] = {
    {"gfx803", &gcn},          {"gfx900", &gcn},          {"gfx906", &gcn},
    {"gfx908", &gcn},          {"gfx90a", &cdna2},        {"gfx942", &cdna2},
    {"gfx1010", &rdna1},       {"gfx1030", &rdna2},       {"gfx1100", &large_rdna3},
    {"gfx1101", &large_rdna3}, {"gfx1102", &rdna2},       {"gfx1103", &rdna2},
    {"gfx1150", &rdna2},       {"gfx1151", &large_rdna3}, {"gfx1200", &large_rdna3},
    {"gfx1201", &large_rdna3}};

const UnitLimits* unit_limits_of(const Architecture& code) {
  for (const auto& [processor, limits] : unit_limits) {
    if (processor == code.processor) return limits;
  }
  return nullptr;
}

std::uint64_t waves_that_scalar_registers_allow(std::uint64_t registers) {
  if (registers <= 80) return 10;
  if (registers <= 88) return 9;
  return registers <= 100 ? 8 : 7;
}

class Amd final : public Vendor {
 public:
  [[nodiscard]] std::optional<Architecture> architecture_named(
      std::string_view name) const override {
    if (!starts_with(name, "gfx") || name.find_first_of("0123456789") != 3 ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789:+-") != std::string_view::npos)
      return std::nullopt;
    const std::size_t end = std::min(name.find(':'), name.size());
    return Architecture{this, std::string(name.substr(0, end)), std::string(name.substr(end))};
  }

  [[nodiscard]] std::string cards(const Architecture& code) const override { return code.name(); }

  // Code that names a feature, such as xnack-, runs only on a card that is set so.
  [[nodiscard]] std::optional<std::uint64_t> preference(const Architecture& card,
                                                        const Architecture& code) const override {
    if (card.processor != code.processor) return std::nullopt;
    for (const auto& feature : split(code.variant, ':')) {
      if (!contains(card.variant, feature)) return std::nullopt;
    }
    return code.variant.size();
  }

  [[nodiscard]] std::optional<std::uint64_t> warps_per_sm(const Architecture& code,
                                                          const Block& block) const override {
    const UnitLimits* limits = unit_limits_of(code);
    if (limits == nullptr) return std::nullopt;
    if (block.shared_bytes > 1024 * block_shared_kib) return 0;
    const auto at_least_one = [](std::uint64_t amount, std::uint64_t unit) {
      return std::max<std::uint64_t>(units_for(amount, unit), 1);
    };
    const std::uint64_t register_step = limits->register_step * (block.warp_threads == 32 ? 2 : 1);
    std::uint64_t simd_waves =
        std::min(limits->simd_waves, limits->simd_registers / limits->register_step /
                                         at_least_one(block.registers, register_step));
    if (limits->has_few_scalar_registers)
      simd_waves = std::min(simd_waves, waves_that_scalar_registers_allow(block.scalar_registers));

    constexpr std::uint64_t shared_step = 512;
    const std::uint64_t block_waves = at_least_one(block.threads, block.warp_threads);
    const std::uint64_t blocks = std::min(
        simds * simd_waves / block_waves,
        1024 * limits->shared_kib / shared_step / at_least_one(block.shared_bytes, shared_step));
    // A block of one wave takes no barrier.
    return block_waves * (block_waves == 1 ? blocks : std::min(blocks, limits->barriers));
  }

  [[nodiscard]] std::string limits_used_for(const Architecture& code) const override {
    return unit_limits_of(code) == nullptr ? "" : code.processor;
  }
};

}  // namespace

const Vendor& amd() {
  static const Amd vendor;
  return vendor;
}

}  // namespace perfband
