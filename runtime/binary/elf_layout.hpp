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
constexpr std::uint16_t cuda_machine = 190;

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
constexpr std::uint32_t dynamic_section = 6;
constexpr std::uint32_t unstored_section = 8;
constexpr std::uint32_t large_index_section = 18;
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
};

template <typename Word>
struct DynamicEntry {
  Word tag, value;
};

constexpr std::uint64_t needed_tag = 1;
constexpr std::uint64_t rpath_tag = 15;
constexpr std::uint64_t runpath_tag = 29;

}  // namespace elf

}  // namespace perfband
