// The "Microcode Formats" chapter of each of AMD's instruction set references gives these fields.
#include "kernels/amd/encoding.hpp"

#include "binary/bytes.hpp"

namespace perfband {
namespace {

using Kind = AmdInstruction::Kind;

// A source operand of this value stands for a further word.
constexpr std::uint32_t literal = 255;

std::uint32_t bits(std::uint32_t word, int highest, int lowest) {
  return word >> lowest & ((2U << (highest - lowest)) - 1);
}

std::uint32_t bytes_for(std::uint32_t words, bool has_further_word) {
  return 4 * (words + (has_further_word ? 1 : 0));
}

// SDWA and DPP put their controls in a further word too.
bool takes_further_word(std::uint32_t source, AmdGeneration generation) {
  return source == literal || source == 249 || source == 250 ||
         (generation != AmdGeneration::gfx9 && (source == 233 || source == 234));
}

AmdInstruction decode_short_vector(std::uint32_t word, AmdGeneration generation) {
  const bool is_gfx9 = generation == AmdGeneration::gfx9;
  const std::uint32_t form = bits(word, 30, 25);
  const std::uint32_t opcode = form == 0x3e   ? bits(word, 24, 17)
                               : form == 0x3f ? bits(word, 16, 9) + (is_gfx9 ? 0x140 : 0x180)
                                              : form + 0x100;
  // These multiply by a constant, or add one.
  const bool has_constant = is_gfx9 ? form == 0x17 || form == 0x18 || form == 0x24 || form == 0x25
                                    : form == 0x2c || form == 0x2d || form == 0x37 || form == 0x38;
  return {Kind::vector, opcode,
          bytes_for(1, has_constant || takes_further_word(bits(word, 8, 0), generation))};
}

AmdInstruction decode_scalar(std::uint32_t word, AmdGeneration generation) {
  const bool has_one_literal = bits(word, 7, 0) == literal;
  const bool has_literal = has_one_literal || bits(word, 15, 8) == literal;
  const std::uint32_t form = bits(word, 29, 23);
  if (form == 0x7f) return {};                                           // SOPP
  if (form == 0x7e) return {Kind::other, 0, bytes_for(1, has_literal)};  // SOPC
  if (form == 0x7d) return {Kind::scalar_unary, bits(word, 15, 8), bytes_for(1, has_one_literal)};
  if (form < 0x60) return {Kind::scalar_binary, form, bytes_for(1, has_literal)};
  const std::uint32_t set_register_to_literal = generation == AmdGeneration::gfx9    ? 0x74
                                                : generation == AmdGeneration::gfx10 ? 0x75
                                                                                     : 0x73;
  return {Kind::other, 0, bytes_for(1, form == set_register_to_literal)};  // SOPK
}

AmdInstruction decode_memory(Kind kind, std::uint32_t word, AmdGeneration generation) {
  const bool is_gfx11 = generation == AmdGeneration::gfx11;
  constexpr std::uint32_t scratch = 1;
  if (kind == Kind::global && (is_gfx11 ? bits(word, 17, 16) : bits(word, 15, 14)) == scratch)
    return {Kind::other, 0, 8};
  const int shared_bit = kind == Kind::buffer ? 16 : 13;
  return {kind, bits(word, 24, 18), 8, !is_gfx11 && bits(word, shared_bit, shared_bit) != 0};
}

AmdInstruction decode_long_gfx9(std::uint32_t word) {
  if (bits(word, 31, 23) == 0x1a7) return {Kind::packed, bits(word, 22, 16), 8};
  if (bits(word, 31, 26) == 0x34) return {Kind::vector, bits(word, 25, 16), 8};
  return {Kind::other, 0, bytes_for(1, bits(word, 31, 26) != 0x35)};  // Only VINTRP is short.
}

AmdInstruction decode_long_rdna(std::string_view code, std::uint64_t at, AmdGeneration generation) {
  const bool is_gfx11 = generation == AmdGeneration::gfx11;
  const auto word = value_at<std::uint32_t>(code, at);
  const std::uint32_t form = bits(word, 31, 26);
  if (is_gfx11 ? bits(word, 31, 24) == 0xce : form == 0x32) return {};  // LDSDIR, or VINTRP.
  const auto sources = value_at<std::uint32_t>(code, at + 4);
  if (form == 0x32) {  // VOPD, two operations of which the opcodes 1 and 2 have a constant.
    const auto has_constant = [](std::uint32_t opcode) { return opcode == 1 || opcode == 2; };
    return {Kind::other, 0,
            bytes_for(2, bits(word, 8, 0) == literal || bits(sources, 8, 0) == literal ||
                             has_constant(bits(word, 25, 22)) || has_constant(bits(word, 21, 17)))};
  }
  if (form == 0x3c) {  // MIMG, with further words for its addresses.
    return {Kind::other, 0, 8 + 4 * (is_gfx11 ? bits(word, 0, 0) : bits(word, 2, 1))};
  }
  const std::uint32_t bytes =
      bytes_for(2, takes_further_word(bits(sources, 8, 0), generation) ||
                       bits(sources, 17, 9) == literal || bits(sources, 26, 18) == literal);
  if (form == 0x35) return {Kind::vector, bits(word, 25, 16), bytes};
  if (bits(word, 31, 24) == 0xcc) return {Kind::packed, bits(word, 22, 16), bytes};
  return {Kind::other, 0, 8};
}

}  // namespace

AmdInstruction decode_amd(std::string_view code, std::uint64_t at, AmdGeneration generation) {
  const auto word = value_at<std::uint32_t>(code, at);
  if (bits(word, 31, 31) == 0) return decode_short_vector(word, generation);
  if (bits(word, 30, 30) == 0) return decode_scalar(word, generation);
  if (bits(word, 31, 26) == (generation == AmdGeneration::gfx9 ? 0x30 : 0x3d))
    return {Kind::scalar_memory, bits(word, 25, 18), 8};
  if (bits(word, 31, 26) == 0x37) return decode_memory(Kind::global, word, generation);
  if (bits(word, 31, 26) == 0x38) return decode_memory(Kind::buffer, word, generation);
  return generation == AmdGeneration::gfx9 ? decode_long_gfx9(word)
                                           : decode_long_rdna(code, at, generation);
}

}  // namespace perfband
