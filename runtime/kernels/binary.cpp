#include "kernels/binary.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/text.hpp"
#include "binary/archive.hpp"
#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "kernels/amd/bundle.hpp"
#include "kernels/nvidia/fatbin.hpp"
#include "kernels/nvidia/reader.hpp"

namespace perfband {
namespace {

struct VendorReader {
  bool (*starts_container)(std::string_view);
  void (*read)(BinaryReading&);
};

constexpr VendorReader vendor_readers[] = {{starts_fatbin, read_nvidia_code},
                                           {starts_bundle, read_amd_code}};

bool starts_container(std::string_view bytes) {
  return std::any_of(std::begin(vendor_readers), std::end(vendor_readers),
                     [&](const VendorReader& reader) { return reader.starts_container(bytes); });
}

std::vector<std::string_view> elf_files_in(std::string_view binary) {
  if (Elf::starts(binary)) return {binary};
  if (starts_container(binary)) return {};
  if (starts_with(binary, archive_magic)) return objects_in_archive(binary);
  if (starts_with(binary, thin_archive_magic)) {
    throw Error("a thin archive holds no code; name the program or library that links it");
  }
  throw Error("not an ELF executable, library, object, cubin or code object");
}

BinaryReading start_reading(std::string_view binary, const Release& release) {
  return {binary, elf_files_in(binary), release, Expander(binary.size())};
}

}  // namespace

bool starts_like_binary(std::string_view bytes) {
  return Elf::starts(bytes) || starts_container(bytes) || starts_with(bytes, archive_magic) ||
         starts_with(bytes, thin_archive_magic);
}

bool has_debug_code(std::string_view binary, const Release& release) {
  return has_nvidia_debug_code(start_reading(binary, release));
}

DeviceCode read_device_code(std::string_view binary, const Release& release) {
  BinaryReading reading = start_reading(binary, release);
  for (const std::string_view file : reading.elf_files) {
    if (!Elf(file).is_64_bit()) refuse_layout("code that is not 64-bit ELF");
  }
  for (const VendorReader& reader : vendor_readers) reader.read(reading);
  return std::move(reading.code);
}

}  // namespace perfband
