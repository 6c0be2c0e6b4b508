#pragma once

#include <cstdint>
#include <optional>

#include "model/case.hpp"

namespace perfband {

/// The loads or the stores of global memory, or through a pointer that may lead there.
struct Accesses {
  std::uint64_t count = 0;
  std::uint64_t bits = 0;    ///< Of the widest; 0 where there is none.
  std::uint64_t widest = 0;  ///< How many are that wide.

  void add(std::uint64_t width) { *this += {1, width, 1}; }
  Accesses& operator+=(const Accesses& more);
};

/// What only NVIDIA's code has.
struct NvidiaInstructions {
  std::uint64_t group_tensor = 0;  ///< Matrix instructions that are wider than a warp.
  std::uint64_t tensor_batch = 0;  ///< The most warpgroup instructions with no wait between them.
  std::uint64_t readonly_loads = 0;
  std::uint64_t loop_readonly_loads = 0;
  std::uint64_t dependent_launch = 0;
};

/// What some machine code holds. The counts are of instructions as written, not as executed.
struct Instructions {
  std::uint64_t fp64 = 0;
  std::uint64_t divisions = 0;  ///< The reciprocals with which integer divisions start.
  std::uint64_t tensor = 0;
  std::uint64_t async_copies = 0;
  Accesses loads;
  Accesses stores;
  std::optional<NvidiaInstructions> nvidia;
  std::optional<std::uint64_t> scalar_loads;  ///< AMD's, of arguments and of what all lanes share.
};

/// Adds a function that is called.
Instructions& operator+=(Instructions& caller, const Instructions& called);

/// The worse of each figure.
Instructions worst_of(const Instructions& left, const Instructions& right);

void add_metrics(const Instructions& found, Metrics& metrics);

}  // namespace perfband
