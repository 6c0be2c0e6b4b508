// NVIDIA does not document the .nv.* sections. The tests hold what is read here against ptxas.
#include "kernels/nvidia/cubin.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/text.hpp"
#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "kernels/nvidia/instructions.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

enum class Attribute : std::uint8_t {
  one_architecture = 0x09,  ///< In .nv.compat; the others are in .nv.info.
  max_threads = 0x05,
  required_threads = 0x10,
  frame_size = 0x11,
  stack_size = 0x12,
  register_count = 0x2f,
  toolkit_version = 0x37,
  annotations = 0x55,
};

constexpr std::uint8_t kernel_symbol_flag = 0x10;
constexpr std::uint32_t spill_annotation = 1;
constexpr std::uint32_t unbounded_stack = 0xffffffff;
constexpr std::uint64_t reserved_shared_bytes = 1024;

struct SymbolFacts {
  std::optional<std::uint32_t> registers;
  std::optional<std::uint32_t> stack;
  std::uint32_t frame = 0;
  std::vector<std::uint32_t> callees;
  std::size_t last_caller = 0;  ///< The kernel that last counted this function, plus one.
};

struct CodeFacts {
  std::uint64_t spills = 0;
  std::uint64_t shared_bytes = 0;
  std::uint64_t launch_bound = 0;
  std::uint32_t toolkit = 0;
  std::optional<Instructions> instructions;  ///< Read once, however many kernels call it.
};

std::uint32_t word_at(std::string_view bytes, std::uint64_t index) {
  return value_at<std::uint32_t>(bytes, index * 4);
}

template <typename Item>
Item& item_at(std::vector<Item>& items, std::uint64_t index) {
  if (index >= items.size()) refuse_layout("a record names a symbol or section that is absent");
  return items[index];
}

// A record is a format, an attribute and 16 bits, which in format 4 are the payload's length.
template <typename Visit>
void for_each_record(std::string_view bytes, Visit visit) {
  constexpr std::uint8_t with_payload = 4;
  for (std::uint64_t at = 0; at < bytes.size(); at += 4) {
    const auto format = value_at<std::uint8_t>(bytes, at);
    if (format == 0 || format > with_payload) {
      refuse_layout(fmt::format("a .nv.info record of format {}", format));
    }
    const auto attribute = value_at<Attribute>(bytes, at + 1);
    const auto payload = format == with_payload
                             ? slice(bytes, at + 4, value_at<std::uint16_t>(bytes, at + 2))
                             : slice(bytes, at + 2, 2);
    visit(attribute, payload);
    if (format == with_payload) at += payload.size();
  }
}

class Cubin {
 public:
  explicit Cubin(std::string_view bytes)
      : elf_(bytes),
        symbols_(elf_.symbols()),
        by_symbol_(symbols_.size()),
        by_code_section_(elf_.sections().size()),
        calls_left_(16 * bytes.size()) {
    if (!elf_.is_cubin()) refuse_layout("device code for another kind of machine");
    if (symbols_.empty()) refuse_layout("device code without symbols");
    for (const ElfSection& section : elf_.sections()) {
      if (section.name == ".nv.info") {
        read_module_info(section.bytes);
      } else if (section.name == ".nv.callgraph") {
        read_calls(section.bytes);
      } else if (starts_with(section.name, ".nv.info.")) {
        read_function_info(section.bytes, item_at(by_code_section_, section.info));
      } else if (starts_with(section.name, ".nv.shared.")) {
        item_at(by_code_section_, section.info).shared_bytes = section.size;
      }
    }
  }

  void add_kernels(const Architecture& architecture, DeviceCode& code) {
    for (std::uint32_t index = 0; index < symbols_.size(); ++index) {
      const ElfSymbol& symbol = symbols_[index];
      if (symbol.is_function && (symbol.other & kernel_symbol_flag) != 0 && symbol.section != 0) {
        code.kernels.push_back(kernel_at(index, architecture));
      }
    }
  }

 private:
  void read_module_info(std::string_view bytes) {
    for_each_record(bytes, [&](Attribute attribute, std::string_view payload) {
      const auto facts = [&]() -> SymbolFacts& { return item_at(by_symbol_, word_at(payload, 0)); };
      if (attribute == Attribute::register_count) facts().registers = word_at(payload, 1);
      if (attribute == Attribute::stack_size) facts().stack = word_at(payload, 1);
      if (attribute == Attribute::frame_size) facts().frame = word_at(payload, 1);
    });
  }

  static void read_function_info(std::string_view bytes, CodeFacts& facts) {
    for_each_record(bytes, [&](Attribute attribute, std::string_view payload) {
      if (attribute == Attribute::toolkit_version) facts.toolkit = word_at(payload, 0);
      if (attribute == Attribute::max_threads || attribute == Attribute::required_threads) {
        facts.launch_bound =
            std::uint64_t{word_at(payload, 0)} * word_at(payload, 1) * word_at(payload, 2);
      }
      if (attribute != Attribute::annotations) return;
      for (std::size_t word = 0; word < payload.size() / 4; word += 2) {
        if (word_at(payload, word) == spill_annotation) ++facts.spills;
      }
    });
  }

  // Pairs of caller and callee, between the markers (0, -1) and (0, -2).
  void read_calls(std::string_view bytes) {
    for (std::size_t word = 2; word < bytes.size() / 4 && word_at(bytes, word) != 0; word += 2) {
      item_at(by_symbol_, word_at(bytes, word)).callees.push_back(word_at(bytes, word + 1));
    }
  }

  Kernel kernel_at(std::uint32_t index, const Architecture& architecture) {
    const ElfSymbol& symbol = symbols_[index];
    const SymbolFacts& facts = by_symbol_[index];
    const CodeFacts& code = item_at(by_code_section_, symbol.section);
    // Some of cuBLAS's kernels have the count only in the top byte of their section's info.
    const auto registers = facts.registers.value_or(elf_.section(symbol.section).info >> 24);
    if (registers == 0 || !facts.stack) refuse_layout("a kernel without registers or stack size");

    Kernel kernel;
    kernel.symbol = symbol.name;
    kernel.architecture = architecture;
    kernel.file_local = symbol.is_local;
    if (code.toolkit != 0)
      kernel.compiler = fmt::format("nvcc-{}.{}", code.toolkit / 10, code.toolkit % 10);
    kernel.registers = registers;
    kernel.launch_bound = code.launch_bound;
    kernel.shared_bytes = code.shared_bytes;
    // From sm_90 on, the section includes what the driver reserves for itself.
    if (nvidia_number(architecture) >= 90 && kernel.shared_bytes >= reserved_shared_bytes) {
      kernel.shared_bytes -= reserved_shared_bytes;
    }
    add_code_reached_from(index, kernel);
    if (*facts.stack != unbounded_stack) kernel.stack_bytes = *facts.stack;
    return kernel;
  }

  // Separable compilation leaves called functions in sections of their own, where a spill would
  // otherwise go unseen. The sum of their frames stands in for a stack that recursion leaves open.
  void add_code_reached_from(std::uint32_t root, Kernel& kernel) {
    for (std::vector<std::uint32_t> pending{root}; !pending.empty();) {
      const std::uint32_t index = pending.back();
      pending.pop_back();
      if (calls_left_-- == 0) refuse_layout("a call graph too dense for its size");
      SymbolFacts& facts = item_at(by_symbol_, index);
      const std::uint32_t section = symbols_[index].section;
      if (section == 0 || facts.last_caller == std::size_t{root} + 1) continue;
      facts.last_caller = std::size_t{root} + 1;
      kernel.stack_bytes += facts.frame;
      if (index == root || section != symbols_[root].section) {
        add_code_section(section, kernel);
      }
      pending.insert(pending.end(), facts.callees.begin(), facts.callees.end());
    }
  }

  void add_code_section(std::uint32_t section, Kernel& kernel) {
    const std::string_view code = elf_.section(section).bytes;
    CodeFacts& facts = by_code_section_[section];
    kernel.code_bytes += code.size();
    kernel.spills += facts.spills;
    if (!facts.instructions) {
      facts.instructions = read_sass(code, nvidia_number(kernel.architecture));
    }
    if (!facts.instructions) return;
    if (!kernel.instructions) kernel.instructions.emplace();
    *kernel.instructions += *facts.instructions;
  }

  Elf elf_;
  std::vector<ElfSymbol> symbols_;
  std::vector<SymbolFacts> by_symbol_;
  std::vector<CodeFacts> by_code_section_;
  std::uint64_t calls_left_;
};

}  // namespace

Architecture architecture_of_cubin(const Elf& cubin) {
  constexpr std::uint8_t first_layout = 7;
  constexpr std::uint8_t second_layout = 8;
  const std::uint32_t flags = cubin.flags();
  if (cubin.abi_version() == first_layout)
    return nvidia_architecture(flags & 0xff, (flags & 0x800) != 0 ? "a" : "");
  if (cubin.abi_version() != second_layout) {
    refuse_layout(fmt::format("a cubin of ABI version {}", cubin.abi_version()));
  }
  // CUDA 12 marks sm_100a and the like in the flags, and CUDA 13 in a record.
  bool specific = (flags & 0x8) != 0;
  for (const ElfSection& section : cubin.sections()) {
    if (section.name != ".nv.compat") continue;
    for_each_record(section.bytes, [&](Attribute attribute, std::string_view payload) {
      if (attribute == Attribute::one_architecture) specific |= value_at<char>(payload, 0) != 0;
    });
  }
  return nvidia_architecture(flags >> 8 & 0xff, specific ? "a" : "");
}

void read_cubin(std::string_view bytes, const Architecture& architecture, DeviceCode& code) {
  Cubin(bytes).add_kernels(architecture, code);
}

}  // namespace perfband
