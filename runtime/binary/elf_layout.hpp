#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace perfband {

/// The records and numbers of the ELF specification. `Word` is as wide as the file's addresses.
namespace elf {

constexpr std::string_view magic = "\177ELF";
constexpr std::uint8_t class_32 = 1;
constexpr std::uint8_t class_64 = 2;
constexpr std::uint8_t little_endian = 1;
constexpr std::uint16_t object_file = 1;
constexpr std::uint16_t position_independent_file = 3;
constexpr std::uint16_t x86_64_machine = 62;
constexpr std::uint16_t cuda_machine = 190;
constexpr std::uint16_t amd_gpu_machine = 224;

template <typename Word>
struct Header {
  std::array<char, 4> magic;
  std::uint8_t width_class, byte_order, ident_version, abi, abi_version;
  std::array<char, 7> padding;
  std::uint16_t type, machine;
  std::uint32_t version;
  Word entry, segments_at, sections_at;
  std::uint32_t flags;
  std::uint16_t size, segment_size, segment_count, section_size, section_count, names_section;
};

template <typename Word>
struct Section {
  std::uint32_t name, type;
  Word flags, address, offset, size;
  std::uint32_t link, info;
  Word alignment, entry_size;
};

constexpr std::uint32_t null_section = 0;
constexpr std::uint32_t symbol_section = 2;
constexpr std::uint32_t relocation_section = 4;
constexpr std::uint32_t dynamic_section = 6;
constexpr std::uint32_t note_section = 7;
constexpr std::uint32_t unstored_section = 8;
constexpr std::uint32_t dynamic_symbol_section = 11;
constexpr std::uint32_t large_index_section = 18;
constexpr std::uint32_t packed_relocation_section = 19;
constexpr std::uint32_t first_processor_section = 0x70000000;
constexpr std::uint64_t writable_flag = 1;
constexpr std::uint16_t large_index = 0xffff;

struct Symbol {
  std::uint32_t name;
  std::uint8_t info, other;
  std::uint16_t section;
  std::uint64_t value, size;

  [[nodiscard]] bool is_function() const { return (info & 0xf) == 2; }
  [[nodiscard]] bool is_local() const { return info >> 4 == 0; }
  /// As opposed to a mere number, or a place in a thread's storage.
  [[nodiscard]] bool is_address() const {
    return value != 0 && section != 0xfff1 && (info & 0xf) != 6;
  }
};

struct Segment {
  std::uint32_t type, flags;
  std::uint64_t offset, address, physical_address, stored_size, size, alignment;
};

constexpr std::uint32_t loaded_segment = 1;
constexpr std::uint32_t thread_storage_segment = 7;
constexpr std::uint32_t executable_flag = 1;

struct Relocation {
  std::uint64_t address;
  std::uint32_t type, symbol;
  std::uint64_t addend;
};

/// Those of x86-64.
constexpr std::uint32_t jump_slot_relocation = 7;
constexpr std::uint32_t relative_relocation = 8;
constexpr std::uint32_t indirect_relocation = 37;

template <typename Word>
struct DynamicEntry {
  Word tag, value;
};

constexpr std::uint64_t needed_tag = 1;
constexpr std::uint64_t rpath_tag = 15;
constexpr std::uint64_t runpath_tag = 29;
/// The tags whose values are addresses: of tables, and of code to run at the start and the end.
constexpr std::array<std::uint64_t, 18> address_tags{
    3,  4,  5,  6,          7,          12,         13,         23,         25,
    26, 32, 36, 0x6ffffef5, 0x6ffffef6, 0x6ffffef7, 0x6ffffff0, 0x6ffffffc, 0x6ffffffe};

}  // namespace elf

}  // namespace perfband
