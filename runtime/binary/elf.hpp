#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace perfband {

struct ElfSection {
  std::string_view name;
  std::string_view bytes;  ///< Empty for a section that takes no room in the file.
  std::uint64_t size = 0;
  std::uint32_t type = 0;
  std::uint32_t link = 0;
  std::uint32_t info = 0;
  std::uint64_t address = 0;
};

struct ElfSymbol {
  std::string_view name;
  std::uint32_t section = 0;  ///< 0 if it is undefined.
  std::uint8_t other = 0;
  bool is_function = false;
  bool is_local = false;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

/// What the loader is told.
struct Linkage {
  std::vector<std::string_view> needed;
  std::string_view rpath;
  std::string_view runpath;
};

/// The sections of an ELF file: a host binary or device code. It points into `bytes`.
class Elf {
 public:
  explicit Elf(std::string_view bytes);
  static bool starts(std::string_view bytes);

  [[nodiscard]] bool is_object() const { return is_object_; }
  [[nodiscard]] bool is_cubin() const;
  [[nodiscard]] bool is_64_bit() const { return is_64_bit_; }
  [[nodiscard]] std::uint16_t machine() const { return machine_; }
  [[nodiscard]] std::uint8_t abi_version() const { return abi_version_; }
  [[nodiscard]] std::uint32_t flags() const { return flags_; }
  [[nodiscard]] const std::vector<ElfSection>& sections() const { return sections_; }
  [[nodiscard]] const ElfSection& section(std::uint64_t index) const;
  /// Of a stripped file, the dynamic ones.
  [[nodiscard]] std::vector<ElfSymbol> symbols() const;
  [[nodiscard]] Linkage linkage() const;

 private:
  template <typename Word>
  void read_sections(std::string_view bytes);

  std::vector<ElfSection> sections_;
  std::uint32_t flags_ = 0;
  std::uint16_t machine_ = 0;
  std::uint8_t abi_version_ = 0;
  bool is_object_ = false;
  bool is_64_bit_ = false;
};

}  // namespace perfband
