// NVIDIA does not document the encoding. tests/benchmarks/instruction_agreement.py holds it against
// cuobjdump, and an architecture belongs in the list below only once it agrees.
#include "kernels/nvidia/instructions.hpp"

#include <algorithm>
#include <array>

#include "binary/bytes.hpp"

namespace perfband {
namespace {

constexpr std::array checked_architectures{75U,  80U,  86U,  87U,  88U,  89U, 90U,
                                           100U, 101U, 103U, 110U, 120U, 121U};

constexpr std::size_t instruction_bytes = 16;
constexpr std::uint16_t opcode_mask = 0x1ff;

enum class Operation : std::uint8_t {
  other,
  fp64,
  tensor,
  fp64_tensor,
  block_tensor,
  warpgroup_tensor,
  warpgroup_barrier,
  load,
  store,
  load_256,
  store_256,
  copy_to_shared,
  bulk_copy,
  tile_load,
  tile_store,
};

struct Opcode {
  std::uint16_t number;
  Operation operation;
  std::uint32_t since = 75;
  std::uint32_t until = 121;
};

constexpr Opcode opcodes[] = {
    {0x028, Operation::fp64},                       // DMUL
    {0x029, Operation::fp64},                       // DADD
    {0x02a, Operation::fp64},                       // DSETP
    {0x02b, Operation::fp64},                       // DFMA
    {0x036, Operation::tensor, 75, 75},             // HMMA.884
    {0x037, Operation::tensor},                     // IMMA
    {0x03c, Operation::tensor},                     // HMMA
    {0x03d, Operation::tensor, 75, 89},             // BMMA
    {0x03f, Operation::fp64_tensor, 80},            // DMMA
    {0x07a, Operation::tensor, 89},                 // QMMA
    {0x07f, Operation::tensor, 120},                // OMMA
    {0x1ea, Operation::block_tensor, 100, 110},     // UTCHMMA, UTCIMMA, UTCOMMA, UTCQMMA
    {0x1f0, Operation::warpgroup_tensor, 90, 90},   // HGMMA
    {0x1f1, Operation::warpgroup_tensor, 90, 90},   // IGMMA
    {0x1f2, Operation::warpgroup_tensor, 90, 90},   // BGMMA
    {0x1f3, Operation::warpgroup_tensor, 90, 90},   // QGMMA
    {0x1c5, Operation::warpgroup_barrier, 90, 90},  // WARPGROUP.ARRIVE and WARPGROUP.DEPBAR
    {0x17e, Operation::load_256, 100},              // LDG.256
    {0x17f, Operation::store_256, 100},             // STG.256
    {0x180, Operation::load},                       // LD
    {0x181, Operation::load},                       // LDG
    {0x185, Operation::store},                      // ST
    {0x186, Operation::store},                      // STG
    {0x1ae, Operation::copy_to_shared, 80},         // LDGSTS
    {0x1b4, Operation::tile_load, 90},              // UTMALDG
    {0x1b5, Operation::tile_store, 90},             // UTMASTG
    {0x1b6, Operation::tile_store, 90},             // UTMAREDG
    {0x1ba, Operation::bulk_copy, 90},              // UBLKCP
    {0x1bb, Operation::bulk_copy, 90},              // UBLKRED
};

using OperationTable = std::array<Operation, opcode_mask + 1>;

constexpr auto operation_tables = [] {
  std::array<OperationTable, checked_architectures.size()> tables{};
  for (std::size_t index = 0; index < tables.size(); ++index) {
    for (const Opcode& opcode : opcodes) {
      const std::uint32_t architecture = checked_architectures[index];
      if (opcode.since <= architecture && architecture <= opcode.until) {
        tables[index][opcode.number] = opcode.operation;
      }
    }
  }
  return tables;
}();

const OperationTable* operations_of(std::uint32_t architecture) {
  for (std::size_t index = 0; index < checked_architectures.size(); ++index) {
    if (checked_architectures[index] == architecture) return &operation_tables[index];
  }
  return nullptr;
}

// `form` is bits 73 to 75: the width of a load or store, and the direction of a bulk copy.
void count_operation(Operation operation, unsigned form, std::uint32_t architecture,
                     Instructions& found) {
  constexpr std::array<std::uint64_t, 8> widths{8, 8, 16, 16, 32, 64, 128, 128};
  // Bulk copies move multiples of 16 bytes. As that width, they make no vector access look lost.
  constexpr std::uint64_t bulk_bits = 128;
  constexpr unsigned from_global = 1;
  constexpr unsigned to_global = 2;
  switch (operation) {
    case Operation::other:
    case Operation::warpgroup_barrier:
      break;
    case Operation::fp64:
      ++found.fp64;
      break;
    case Operation::fp64_tensor:
      ++found.fp64;
      ++found.tensor;
      break;
    case Operation::block_tensor:
    case Operation::warpgroup_tensor:
      ++found.group_tensor;
      ++found.tensor;
      break;
    case Operation::tensor:
      ++found.tensor;
      break;
    case Operation::load:
      return found.add_load(widths[form]);
    case Operation::store:
      return found.add_store(widths[form]);
    case Operation::load_256:
      return found.add_load(256);
    case Operation::store_256:
      return found.add_store(256);
    case Operation::copy_to_shared:
      ++found.async_copies;
      // Blackwell keeps this one's width in the upper two bits.
      return found.add_load(architecture >= 100 ? 32U << (form >> 1) : widths[form]);
    case Operation::bulk_copy:
      ++found.async_copies;
      if (form == from_global) found.add_load(bulk_bits);
      if (form == to_global) found.add_store(bulk_bits);
      break;
    case Operation::tile_load:
      ++found.async_copies;
      return found.add_load(bulk_bits);
    case Operation::tile_store:
      ++found.async_copies;
      return found.add_store(bulk_bits);
  }
}

}  // namespace

std::optional<Instructions> read_sass(std::string_view code, std::uint32_t architecture) {
  const OperationTable* operations = operations_of(architecture);
  if (operations == nullptr) return std::nullopt;
  if (code.size() % instruction_bytes != 0) refuse_layout("code that ends inside an instruction");
  Instructions found;
  std::uint64_t batch = 0;
  for (std::size_t at = 0; at < code.size(); at += instruction_bytes) {
    std::uint16_t start = 0;
    std::memcpy(&start, &code[at], sizeof start);
    const Operation operation = (*operations)[start & opcode_mask];
    if (operation == Operation::other) continue;
    const bool is_wait =
        operation == Operation::warpgroup_barrier && (code[at + 5] & 0x80) != 0;  // Bit 47.
    if (is_wait) batch = 0;
    if (operation == Operation::warpgroup_tensor)
      found.tensor_batch = std::max(found.tensor_batch, ++batch);
    count_operation(operation, static_cast<unsigned char>(code[at + 9]) >> 1 & 7U, architecture,
                    found);
  }
  return found;
}

}  // namespace perfband
