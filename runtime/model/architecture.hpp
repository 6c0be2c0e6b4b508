#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace perfband {

struct Architecture {
  std::uint32_t number = 0;  ///< 90 for sm_90.
  std::string suffix;        ///< "a", "f" or none.

  [[nodiscard]] std::string name() const;
  /// Equal for two architectures whose machine code runs on the same cards.
  [[nodiscard]] std::string cards() const;
  /// Whether a card of that number can run this machine code.
  [[nodiscard]] bool runs_on(std::uint32_t card) const;
  /// Whether a card that can run both takes this one.
  [[nodiscard]] bool is_preferred_to(const Architecture& other) const;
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
