#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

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
};

/// Whether this architecture's encoding has been checked against a disassembler.
bool knows_instructions_of(std::uint32_t architecture);

/// Nothing for an architecture that has not been checked.
std::optional<Instructions> read_instructions(std::string_view code, std::uint32_t architecture);

/// Adds a function that is called.
Instructions& operator+=(Instructions& caller, const Instructions& called);

/// The worse of each figure.
Instructions worst_of(const Instructions& left, const Instructions& right);

}  // namespace perfband
