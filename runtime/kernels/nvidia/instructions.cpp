// NVIDIA does not document the encoding. tests/benchmarks/instruction_agreement.py holds it against
// cuobjdump, and an architecture belongs in the list below only once it agrees.
#include "kernels/nvidia/instructions.hpp"

#include <algorithm>
#include <array>
#include <vector>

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
  integer_to_float,
  dependent_launch,
  branch,
  load,
  generic_load,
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
    {0x02d, Operation::dependent_launch, 90},       // PREEXIT
    {0x02e, Operation::dependent_launch, 90},       // ACQBULK
    {0x05a, Operation::integer_to_float, 120},      // UI2F
    {0x106, Operation::integer_to_float},           // I2F
    {0x112, Operation::integer_to_float},           // I2F with 64 bits
    {0x147, Operation::branch},                     // BRA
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
    {0x180, Operation::generic_load},               // LD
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
    default:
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
    case Operation::tensor:
      ++found.tensor;
      break;
    case Operation::load:
    case Operation::generic_load:
      return found.loads.add(widths[form]);
    case Operation::store:
      return found.stores.add(widths[form]);
    case Operation::load_256:
      return found.loads.add(256);
    case Operation::store_256:
      return found.stores.add(256);
    case Operation::copy_to_shared:
      ++found.async_copies;
      // Blackwell keeps this one's width in the upper two bits.
      return found.loads.add(architecture >= 100 ? 32U << (form >> 1) : widths[form]);
    case Operation::bulk_copy:
      ++found.async_copies;
      if (form == from_global) found.loads.add(bulk_bits);
      if (form == to_global) found.stores.add(bulk_bits);
      break;
    case Operation::tile_load:
      ++found.async_copies;
      return found.loads.add(bulk_bits);
    case Operation::tile_store:
      ++found.async_copies;
      return found.stores.add(bulk_bits);
  }
}

// The two halves of one instruction.
struct Encoding {
  std::uint64_t low;
  std::uint64_t high;

  [[nodiscard]] unsigned form() const { return high >> 9 & 7U; }
  [[nodiscard]] bool is_wait() const { return (low >> 47 & 1U) != 0; }
  // ptxas rounds a divisor up before it takes the reciprocal, and hardly anything else.
  [[nodiscard]] bool rounds_up() const { return (high >> 14 & 3U) == 2; }
  [[nodiscard]] bool is_readonly(std::uint32_t architecture) const {
    return architecture < 80 ? (high >> 15 & 3U) == 0 : (high >> 13 & 15U) == 4;
  }
  /// In bytes from the next instruction; it is not positive for a branch that goes back.
  [[nodiscard]] std::int64_t branch_distance(std::uint32_t architecture) const {
    const std::int64_t upper = static_cast<std::int32_t>(low >> 32 & ~std::uint64_t{3});
    return architecture < 90 ? upper
                             : 256 * upper + 4 * static_cast<std::int64_t>(low >> 16 & 0xff);
  }
};

// The counts that depend on the order of the instructions, or on more than their opcodes.
class SassCounter {
 public:
  explicit SassCounter(std::uint32_t architecture) : architecture_(architecture) {}

  void add(Operation operation, const Encoding& encoding, std::int64_t at) {
    count_operation(operation, encoding.form(), architecture_, found_);
    if (operation == Operation::integer_to_float && encoding.rounds_up()) ++found_.divisions;
    if (operation == Operation::dependent_launch) ++own_.dependent_launch;
    if (operation == Operation::block_tensor || operation == Operation::warpgroup_tensor)
      ++own_.group_tensor;
    if (operation == Operation::warpgroup_barrier && encoding.is_wait()) batch_ = 0;
    if (operation == Operation::warpgroup_tensor)
      own_.tensor_batch = std::max(own_.tensor_batch, ++batch_);
    if ((operation == Operation::load || operation == Operation::load_256) &&
        encoding.is_readonly(architecture_)) {
      ++own_.readonly_loads;
      outside_loops_.push_back(at);
    }
    if (operation != Operation::branch) return;
    const std::int64_t target =
        at + std::int64_t{instruction_bytes} + encoding.branch_distance(architecture_);
    for (; !outside_loops_.empty() && outside_loops_.back() >= target; outside_loops_.pop_back())
      ++own_.loop_readonly_loads;
  }

  Instructions take() {
    found_.nvidia = own_;
    return found_;
  }

 private:
  std::uint32_t architecture_;
  Instructions found_;
  NvidiaInstructions own_;
  std::uint64_t batch_ = 0;
  std::vector<std::int64_t> outside_loops_;  ///< Read-only loads that no branch has gone back over.
};

}  // namespace

std::optional<Instructions> read_sass(std::string_view code, std::uint32_t architecture) {
  const OperationTable* operations = operations_of(architecture);
  if (operations == nullptr) return std::nullopt;
  if (code.size() % instruction_bytes != 0) refuse_layout("code that ends inside an instruction");
  SassCounter counter(architecture);
  for (std::size_t at = 0; at < code.size(); at += instruction_bytes) {
    Encoding encoding{};
    std::memcpy(&encoding, &code[at], sizeof encoding);
    const Operation operation = (*operations)[encoding.low & opcode_mask];
    if (operation != Operation::other)
      counter.add(operation, encoding, static_cast<std::int64_t>(at));
  }
  return counter.take();
}

}  // namespace perfband
