#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kernels/instructions.hpp"

namespace perfband {

/// Nothing for an architecture whose encoding has not been checked against a disassembler.
std::optional<Instructions> read_sass(std::string_view code, std::uint32_t architecture);

}  // namespace perfband
