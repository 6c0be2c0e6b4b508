#pragma once

#include <cstdint>
#include <string_view>

namespace perfband {

enum class AmdGeneration : std::uint8_t { gfx9, gfx10, gfx11 };

/// As much of one instruction as tells its kind and its length.
struct AmdInstruction {
  enum class Kind : std::uint8_t {
    other,
    scalar_unary,   ///< SOP1
    scalar_binary,  ///< SOP2
    vector,         ///< VOP1, VOP2, VOPC and VOP3, all by their VOP3 opcode.
    packed,         ///< VOP3P
    scalar_memory,  ///< SMEM
    global,         ///< FLAT, other than for scratch.
    buffer,         ///< MUBUF
  };
  Kind kind = Kind::other;
  std::uint32_t opcode = 0;
  std::uint32_t bytes = 4;
  bool is_to_shared = false;  ///< A load whose LDS bit is set.
};

/// The instruction that starts at that offset.
AmdInstruction decode_amd(std::string_view code, std::uint64_t at, AmdGeneration generation);

}  // namespace perfband
