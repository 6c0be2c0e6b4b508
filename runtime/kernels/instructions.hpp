#pragma once

#include <cstdint>

namespace perfband {

/// What some machine code holds. The counts are of instructions as written, not as executed.
struct Instructions {
  std::uint64_t fp64 = 0;
  std::uint64_t tensor = 0;
  std::uint64_t async_copies = 0;
  std::uint64_t loads = 0;  ///< From global memory, or through a pointer that may lead there.
  std::uint64_t stores = 0;
  std::uint64_t load_bits = 0;  ///< The widest; 0 where there is none.
  std::uint64_t store_bits = 0;
  std::uint64_t group_tensor = 0;  ///< Those of `tensor` that are wider than a warp.
  std::uint64_t tensor_batch = 0;  ///< The most warpgroup instructions with no wait between them.

  void add_load(std::uint64_t bits);
  void add_store(std::uint64_t bits);
};

/// Adds a function that is called.
Instructions& operator+=(Instructions& caller, const Instructions& called);

/// The worse of each figure.
Instructions worst_of(const Instructions& left, const Instructions& right);

}  // namespace perfband
