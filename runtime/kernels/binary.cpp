#include "kernels/binary.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "binary/archive.hpp"
#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "kernels/cubin.hpp"

namespace perfband {
namespace {

// An object compiled with -rdc calls a function that only the device link defines. Until that
// link, its kernels' registers and stack leave out all that they call.
class DeviceLinks {
 public:
  void add(const Elf& object) {
    for (const ElfSymbol& symbol : object.symbols()) {
      if (starts_with(symbol.name, "__cudaRegisterLinkedBinary")) {
        defined_[symbol.name] |= symbol.section != 0;
      }
    }
  }

  [[nodiscard]] bool complete() const {
    return std::all_of(defined_.begin(), defined_.end(), [](auto& link) { return link.second; });
  }

 private:
  std::map<std::string_view, bool> defined_;
};

std::vector<std::string_view> elf_files_in(std::string_view binary) {
  if (Elf::starts(binary)) return {binary};
  if (FatbinReader::starts(binary)) return {};
  if (starts_with(binary, archive_magic)) return objects_in_archive(binary);
  if (starts_with(binary, thin_archive_magic)) {
    throw Error("a thin archive holds no code; name the program or library that links it");
  }
  throw Error("not an ELF executable, library, object or cubin");
}

}  // namespace

bool starts_like_binary(std::string_view bytes) {
  return Elf::starts(bytes) || FatbinReader::starts(bytes) || starts_with(bytes, archive_magic) ||
         starts_with(bytes, thin_archive_magic);
}

bool has_debug_code(std::string_view binary, const Release& release) {
  if (FatbinReader::starts(binary)) return has_debug_module(binary, release);
  for (const std::string_view file : elf_files_in(binary)) {
    const Elf elf(file);
    for (const ElfSection& section : elf.sections()) {
      if (section.name == ".nv_debug_info_reg_sass") return true;  // In a bare cubin.
      // A device link without -G drops the flag, which then shows only in its inputs.
      const bool has_modules = section.name == ".nv_fatbin" || section.name == "__nv_relfatbin";
      if (has_modules && has_debug_module(section.bytes, release)) return true;
    }
  }
  return false;
}

DeviceCode read_device_code(std::string_view binary, const Release& release) {
  FatbinReader reader(binary.size(), release);
  DeviceLinks links;
  if (FatbinReader::starts(binary)) reader.read_section(binary);
  for (const std::string_view file : elf_files_in(binary)) {
    const Elf elf(file);
    if (!elf.is_64_bit()) refuse_layout("code that is not 64-bit ELF");
    if (elf.is_cubin()) {
      if (elf.is_object()) {
        throw Error(
            "is a relocatable cubin, whose resources are not final; link it with nvlink, or "
            "compile it without -rdc");
      }
      reader.add(read_cubin(file, architecture_of_cubin(elf)));
      continue;
    }
    if (elf.is_object()) links.add(elf);
    for (const ElfSection& section : elf.sections()) {
      if (section.name == ".nv_fatbin") reader.read_section(section.bytes);
    }
  }
  if (!links.complete()) {
    throw Error(
        "its separably compiled code is not device-linked yet, so its resources are not "
        "final; name the program or shared library that links it, or set "
        "CUDA_RESOLVE_DEVICE_SYMBOLS on the static library");
  }
  DeviceCode code = reader.take();
  if (!code.kernels.empty()) return code;
  if (code.uncompiled_modules != 0) {
    throw Error(
        "holds only PTX, which has no registers or stack until a driver compiles it; add "
        "a real architecture to CUDA_ARCHITECTURES, such as 90 in place of 90-virtual");
  }
  throw Error(
      "holds no CUDA kernels; name the target that compiles them, and note that a "
      "template is compiled only where it is instantiated");
}

}  // namespace perfband
