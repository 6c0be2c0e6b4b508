// tests/benchmarks/amd_agreement.py holds these opcodes against llvm-objdump, and a processor
// belongs in the list below only once it agrees.
#include "kernels/amd/instructions.hpp"

#include <array>
#include <utility>

#include "base/text.hpp"
#include "binary/bytes.hpp"
#include "kernels/amd/encoding.hpp"

namespace perfband {
namespace {

constexpr std::pair<std::string_view, AmdGeneration> checked_processors[] = {
    {"gfx900", AmdGeneration::gfx9},   {"gfx906", AmdGeneration::gfx9},
    {"gfx908", AmdGeneration::gfx9},   {"gfx90a", AmdGeneration::gfx9},
    {"gfx942", AmdGeneration::gfx9},   {"gfx1030", AmdGeneration::gfx10},
    {"gfx1100", AmdGeneration::gfx11}, {"gfx1101", AmdGeneration::gfx11},
    {"gfx1102", AmdGeneration::gfx11}};

enum class Work : std::uint8_t {
  other,
  fp64,
  division,
  matrix,
  fp64_matrix,
  load,
  store,
  copy,
  scalar_load,
  own_address
};

// The opcodes from `first` to `last`.
struct OpcodeRange {
  AmdInstruction::Kind kind;
  std::uint16_t first;
  std::uint16_t last;
  Work work;
  std::uint8_t bits = 0;
};

constexpr auto scalar = AmdInstruction::Kind::scalar_unary;
constexpr auto uniform = AmdInstruction::Kind::scalar_memory;
constexpr auto vector = AmdInstruction::Kind::vector;
constexpr auto packed = AmdInstruction::Kind::packed;
constexpr auto memory = AmdInstruction::Kind::global;  // Buffers have the same opcodes.

constexpr OpcodeRange gfx9_opcodes[] = {
    {uniform, 0, 4, Work::scalar_load},     {scalar, 0x1c, 0x1c, Work::own_address},  // s_getpc_b64
    {vector, 0x163, 0x163, Work::division},  // v_rcp_iflag_f32
    {vector, 0x060, 0x07f, Work::fp64},      // v_cmp, v_cmpx
    {vector, 0x1cc, 0x1cc, Work::fp64},      // v_fma
    {vector, 0x104, 0x104, Work::fp64},      // v_fmac, from gfx90a on
    {vector, 0x280, 0x283, Work::fp64},      // v_add, v_mul, v_min, v_max
    {packed, 0x3e, 0x57, Work::matrix},      // v_mfma, v_smfmac
    {packed, 0x5d, 0x7f, Work::matrix},     {packed, 0x6e, 0x6f, Work::fp64_matrix},
    {memory, 0x10, 0x11, Work::load, 8},    {memory, 0x12, 0x13, Work::load, 16},
    {memory, 0x14, 0x14, Work::load, 32},   {memory, 0x15, 0x15, Work::load, 64},
    {memory, 0x16, 0x16, Work::load, 96},   {memory, 0x17, 0x17, Work::load, 128},
    {memory, 0x18, 0x19, Work::store, 8},   {memory, 0x1a, 0x1b, Work::store, 16},
    {memory, 0x1c, 0x1c, Work::store, 32},  {memory, 0x1d, 0x1d, Work::store, 64},
    {memory, 0x1e, 0x1e, Work::store, 96},  {memory, 0x1f, 0x1f, Work::store, 128},
    {memory, 0x20, 0x23, Work::load, 8},    {memory, 0x24, 0x25, Work::load, 16},
    {memory, 0x26, 0x27, Work::copy, 8},    {memory, 0x28, 0x29, Work::copy, 16},
    {memory, 0x2a, 0x2a, Work::copy, 32}};

constexpr OpcodeRange gfx10_opcodes[] = {
    {uniform, 0, 4, Work::scalar_load},     {scalar, 0x1f, 0x1f, Work::own_address},
    {vector, 0x1ab, 0x1ab, Work::division}, {vector, 0x020, 0x03f, Work::fp64},
    {vector, 0x14c, 0x14c, Work::fp64},     {vector, 0x164, 0x167, Work::fp64},
    {memory, 0x08, 0x09, Work::load, 8},    {memory, 0x0a, 0x0b, Work::load, 16},
    {memory, 0x0c, 0x0c, Work::load, 32},   {memory, 0x0d, 0x0d, Work::load, 64},
    {memory, 0x0e, 0x0e, Work::load, 128},  {memory, 0x0f, 0x0f, Work::load, 96},
    {memory, 0x18, 0x19, Work::store, 8},   {memory, 0x1a, 0x1b, Work::store, 16},
    {memory, 0x1c, 0x1c, Work::store, 32},  {memory, 0x1d, 0x1d, Work::store, 64},
    {memory, 0x1e, 0x1e, Work::store, 128}, {memory, 0x1f, 0x1f, Work::store, 96},
    {memory, 0x20, 0x23, Work::load, 8},    {memory, 0x24, 0x25, Work::load, 16}};

constexpr OpcodeRange gfx11_opcodes[] = {
    {uniform, 0, 4, Work::scalar_load},     {scalar, 0x47, 0x47, Work::own_address},
    {vector, 0x1ab, 0x1ab, Work::division}, {vector, 0x020, 0x02f, Work::fp64},
    {vector, 0x0a0, 0x0af, Work::fp64},     {vector, 0x214, 0x214, Work::fp64},
    {vector, 0x327, 0x32a, Work::fp64},     {packed, 0x40, 0x45, Work::matrix},  // v_wmma
    {memory, 0x10, 0x11, Work::load, 8},    {memory, 0x12, 0x13, Work::load, 16},
    {memory, 0x14, 0x14, Work::load, 32},   {memory, 0x15, 0x15, Work::load, 64},
    {memory, 0x16, 0x16, Work::load, 96},   {memory, 0x17, 0x17, Work::load, 128},
    {memory, 0x18, 0x18, Work::store, 8},   {memory, 0x19, 0x19, Work::store, 16},
    {memory, 0x1a, 0x1a, Work::store, 32},  {memory, 0x1b, 0x1b, Work::store, 64},
    {memory, 0x1c, 0x1c, Work::store, 96},  {memory, 0x1d, 0x1d, Work::store, 128},
    {memory, 0x1e, 0x1f, Work::load, 8},    {memory, 0x20, 0x20, Work::load, 16},
    {memory, 0x21, 0x22, Work::load, 8},    {memory, 0x23, 0x23, Work::load, 16},
    {memory, 0x24, 0x24, Work::store, 8},   {memory, 0x25, 0x25, Work::store, 16}};

struct Meaning {
  Work work = Work::other;
  std::uint8_t bits = 0;
};

constexpr std::size_t kinds = static_cast<std::size_t>(AmdInstruction::Kind::buffer) + 1;
using MeaningTable = std::array<std::array<Meaning, 1024>, kinds>;

template <std::size_t count>
constexpr MeaningTable table_of(const OpcodeRange (&ranges)[count]) {
  MeaningTable table{};
  for (const OpcodeRange& range : ranges) {
    for (std::size_t opcode = range.first; opcode <= range.last; ++opcode)
      table[static_cast<std::size_t>(range.kind)][opcode] = {range.work, range.bits};
  }
  table[kinds - 1] = table[static_cast<std::size_t>(memory)];
  return table;
}

constexpr std::array meanings{table_of(gfx9_opcodes), table_of(gfx10_opcodes),
                              table_of(gfx11_opcodes)};

void count_work(Meaning meaning, bool is_to_shared, Instructions& found) {
  const Work work = meaning.work;
  if (work == Work::fp64 || work == Work::fp64_matrix) ++found.fp64;
  if (work == Work::scalar_load) found.scalar_loads = found.scalar_loads.value_or(0) + 1;
  if (work == Work::division) ++found.divisions;
  if (work == Work::matrix || work == Work::fp64_matrix) ++found.tensor;
  if (work == Work::copy || (work == Work::load && is_to_shared)) ++found.async_copies;
  if (work == Work::copy || work == Work::load) found.loads.add(meaning.bits);
  if (work == Work::store) found.stores.add(meaning.bits);
}

// Before gfx90a, the opcode of v_fmac_f64 is that of another instruction.
bool is_legacy_multiply(const AmdInstruction& instruction, std::string_view processor) {
  return instruction.kind == vector && instruction.opcode == 0x104 && processor < "gfx90a";
}

// A division of 64 bits takes an ordinary reciprocal, and scales it by this float just under 2^64.
bool starts_wide_division(const AmdInstruction& instruction, std::string_view code,
                          std::uint64_t at) {
  return instruction.kind == vector && instruction.bytes == 8 &&
         value_at<std::uint32_t>(code, at + 4) == 0x5f7ffffc;
}

AmdFunction decode_function(std::string_view code, std::string_view processor,
                            AmdGeneration generation) {
  const MeaningTable& table = meanings[static_cast<std::size_t>(generation)];
  AmdFunction found;
  found.instructions.scalar_loads = 0;
  bool has_own_address = false;
  for (std::uint64_t at = 0; at < code.size();) {
    const AmdInstruction instruction = decode_amd(code, at, generation);
    if (instruction.bytes > code.size() - at) refuse_layout("code that ends inside an instruction");
    // An address is s_getpc_b64, and then s_add_u32 with the distance.
    if (has_own_address && instruction.kind == AmdInstruction::Kind::scalar_binary &&
        instruction.opcode == 0 && instruction.bytes == 8) {
      found.references.push_back(at +
                                 static_cast<std::uint64_t>(value_at<std::int32_t>(code, at + 4)));
    }
    const Meaning meaning = table[static_cast<std::size_t>(instruction.kind)][instruction.opcode];
    has_own_address = meaning.work == Work::own_address;
    if (meaning.work != Work::other && !is_legacy_multiply(instruction, processor)) {
      const bool is_buffer = instruction.kind == AmdInstruction::Kind::buffer;
      count_work(meaning, instruction.is_to_shared,
                 is_buffer ? found.through_buffers : found.instructions);
    }
    if (starts_wide_division(instruction, code, at)) ++found.instructions.divisions;
    at += instruction.bytes;
  }
  return found;
}

}  // namespace

bool keeps_stack_in_buffer(std::string_view processor) {
  return starts_with(processor, "gfx90") || starts_with(processor, "gfx10");
}

std::optional<AmdFunction> read_amd_instructions(std::string_view code,
                                                 std::string_view processor) {
  for (const auto& [name, generation] : checked_processors) {
    if (name == processor) return decode_function(code, processor, generation);
  }
  return std::nullopt;
}

}  // namespace perfband
