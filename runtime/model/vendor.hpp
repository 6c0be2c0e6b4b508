#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/architecture.hpp"

namespace perfband {

/// What the rules need to know of one maker's cards. kernels/ reads that maker's files.
class Vendor {
 public:
  virtual ~Vendor() = default;

  [[nodiscard]] virtual std::optional<Architecture> architecture_named(
      std::string_view name) const = 0;

  /// Equal for two architectures whose machine code runs on the same cards.
  [[nodiscard]] virtual std::string cards(const Architecture& code) const = 0;

  /// How much a card of that architecture favours this code; nothing if it cannot run it.
  [[nodiscard]] virtual std::optional<std::uint64_t> preference(const Architecture& card,
                                                                const Architecture& code) const = 0;

  /// How many warps fit on one SM: 0 if not even one block does, and nothing if it is not known.
  [[nodiscard]] virtual std::optional<std::uint64_t> warps_per_sm(const Architecture& code,
                                                                  const Block& block) const = 0;

  /// The processor whose limits `warps_per_sm` uses; empty if there is none.
  [[nodiscard]] virtual std::string limits_used_for(const Architecture& code) const = 0;

 protected:
  static std::uint64_t units_for(std::uint64_t amount, std::uint64_t unit) {
    return amount / unit + (amount % unit == 0 ? 0 : 1);
  }
};

const Vendor& nvidia();
const Vendor& amd();

/// 90 and "a" give sm_90a.
Architecture nvidia_architecture(std::uint32_t number, std::string variant = "");
std::uint32_t nvidia_number(const Architecture& architecture);

}  // namespace perfband
