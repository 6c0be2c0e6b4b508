#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/instructions.hpp"

namespace perfband {

struct AmdFunction {
  Instructions instructions;
  Instructions through_buffers;  ///< The accesses that `instructions` leaves out.
  /// The addresses that it computes, such as those of the functions that it calls, counted from its
  /// start. One that lies before it has wrapped round.
  std::vector<std::uint64_t> references;
};

/// Whether it reaches its stack with the instructions that also serve buffers in global memory.
bool keeps_stack_in_buffer(std::string_view processor);

/// Nothing for a processor whose encoding has not been checked against a disassembler.
std::optional<AmdFunction> read_amd_instructions(std::string_view code, std::string_view processor);

}  // namespace perfband
