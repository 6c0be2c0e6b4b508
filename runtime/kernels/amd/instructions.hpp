#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/instructions.hpp"

namespace perfband {

struct AmdFunction {
  Instructions instructions;
  /// The addresses that it computes, such as those of the functions that it calls, counted from its
  /// start. One that lies before it has wrapped round.
  std::vector<std::uint64_t> references;
};

/// Nothing for a processor whose encoding has not been checked against a disassembler.
std::optional<AmdFunction> read_amd_instructions(std::string_view code, std::string_view processor);

}  // namespace perfband
