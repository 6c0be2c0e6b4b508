#include "kernels/amd/code_object.hpp"

#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "binary/elf_layout.hpp"
#include "kernels/amd/instructions.hpp"
#include "kernels/amd/metadata.hpp"
#include "model/kernel_name.hpp"
#include "model/release.hpp"

namespace perfband {
namespace {

std::vector<std::string_view> metadata_notes(const Elf& elf) {
  struct NoteHeader {
    std::uint32_t owner_size, size, type;
  };
  constexpr std::uint32_t metadata_type = 32;
  const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
  std::vector<std::string_view> notes;
  for (const ElfSection& section : elf.sections()) {
    if (section.type != elf::note_section) continue;
    for (std::uint64_t at = 0; at < section.bytes.size();) {
      const auto note = value_at<NoteHeader>(section.bytes, at);
      at += sizeof note + padded(note.owner_size);
      if (note.type == metadata_type) notes.push_back(slice(section.bytes, at, note.size));
      at += padded(note.size);
    }
  }
  return notes;
}

// "19.1" from "... 19.1.7 ..." where that follows `marker`.
std::string release_after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + marker.size());
  return up_to_minor(text.substr(0, text.find_first_not_of("0123456789.")));
}

// Several ROCm releases share one version of clang.
std::string compiler_of(const Elf& elf) {
  for (const ElfSection& section : elf.sections()) {
    if (section.name != ".comment") continue;
    for (const auto& [marker, name] :
         {std::pair{" roc-", "rocm-"}, {"clang version ", "clang-"}, {"LLD ", "clang-"}}) {
      const std::string release = release_after(section.bytes, marker);
      if (!release.empty()) return name + release;
    }
  }
  return "";
}

// The functions of a code object, each of which is decoded at most once.
class Functions {
 public:
  Functions(const Elf& elf, std::uint64_t file_bytes) : steps_left_(16 * file_bytes) {
    for (const ElfSymbol& symbol : elf.symbols()) {
      if (!symbol.is_function || symbol.section == 0) continue;
      const ElfSection& section = elf.section(symbol.section);
      by_address_[symbol.address].code =
          slice(section.bytes, symbol.address - section.address, symbol.size);
      text_ = &section;
      addresses_[symbol.name] = symbol.address;
    }
  }

  void add_code_to(Kernel& kernel) {
    const auto start = addresses_.find(kernel.symbol);
    if (start == addresses_.end()) refuse_layout("a kernel without code");
    // Assembly that is written by hand may give its functions no size.
    if (by_address_[start->second].code.empty()) return;
    ++kernels_;
    for (std::vector<std::uint64_t> pending{start->second}; !pending.empty();) {
      const std::uint64_t address = pending.back();
      const auto found = by_address_.find(address);
      pending.pop_back();
      spend(1);
      if (found == by_address_.end()) lacks_symbols_ |= is_in_unnamed_code(address);
      if (found == by_address_.end() || found->second.last_caller == kernels_) continue;
      Function& function = found->second;
      if (std::exchange(function.last_caller, kernels_) == 0) {
        spend(function.code.size());
        function.decoded = read_amd_instructions(function.code, kernel.architecture.processor);
      }
      kernel.code_bytes += function.code.size();
      if (!function.decoded) continue;
      if (!kernel.instructions) kernel.instructions.emplace();
      *kernel.instructions += function.decoded->instructions;
      if (kernel.stack_bytes == 0 || !keeps_stack_in_buffer(kernel.architecture.processor))
        *kernel.instructions += function.decoded->through_buffers;
      for (const std::uint64_t offset : function.decoded->references)
        pending.push_back(found->first + offset);
    }
  }

  /// Whether a kernel calls a function that stripping has left without a start and a size.
  [[nodiscard]] bool lacks_symbols() const { return lacks_symbols_; }

 private:
  [[nodiscard]] bool is_in_unnamed_code(std::uint64_t address) const {
    if (text_ == nullptr || address - text_->address >= text_->size) return false;
    const auto next = by_address_.upper_bound(address);
    return next == by_address_.begin() ||
           address - std::prev(next)->first >= std::prev(next)->second.code.size();
  }

  struct Function {
    std::string_view code;
    std::optional<AmdFunction> decoded;
    std::uint64_t last_caller = 0;  ///< The kernel that last counted it, numbered from 1.
  };

  void spend(std::uint64_t steps) {
    if (steps > steps_left_)
      refuse_layout("functions that overlap, or call each other too densely");
    steps_left_ -= steps;
  }

  std::map<std::uint64_t, Function> by_address_;
  std::unordered_map<std::string_view, std::uint64_t> addresses_;
  const ElfSection* text_ = nullptr;
  bool lacks_symbols_ = false;
  std::uint64_t kernels_ = 0;
  std::uint64_t steps_left_;
};

}  // namespace

void read_code_object(std::string_view bytes, DeviceCode& code) {
  const Elf elf(bytes);
  if (elf.machine() != elf::amd_gpu_machine)
    refuse_layout("device code for another kind of machine");
  if (elf.is_object()) {
    throw Error(
        "is a relocatable code object, whose calls are not final; link it with ld.lld -shared");
  }
  const auto notes = metadata_notes(elf);
  if (notes.empty()) refuse_layout("a code object without metadata, as before version 3");
  const std::string compiler = compiler_of(elf);
  Functions functions(elf, bytes.size());
  for (const std::string_view note : notes) {
    for (Kernel& kernel : read_amd_metadata(note)) {
      functions.add_code_to(kernel);
      kernel.compiler = compiler;
      kernel.file_local = has_internal_linkage(kernel.symbol);
      kernel.symbol = without_clangs_marks(kernel.symbol);
      code.kernels.push_back(std::move(kernel));
    }
  }
  if (functions.lacks_symbols()) {
    code.notes.insert(
        "not measured: the functions that kernels call in stripped AMD code; build it without "
        "stripping");
  }
}

}  // namespace perfband
