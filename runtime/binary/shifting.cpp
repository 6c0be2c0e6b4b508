#include "binary/shifting.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "binary/bytes.hpp"
#include "binary/elf.hpp"
#include "binary/elf_layout.hpp"

namespace perfband {
namespace {

using Address = std::uint64_t;
using FileHeader = elf::Header<Address>;

constexpr Address page_bytes = 4096;

// Such code finds everything by its distance, which stays. Only what the loader reads must change.
class Shifter {
 public:
  // The new header goes in front, and is as long as a cache line.
  Shifter(std::string_view file, std::size_t bytes)
      : file_(file), header_(value_at<FileHeader>(file, 0)), shift_(sizeof header_ + bytes) {
    for (std::size_t index = 0; index < header_.segment_count; ++index) {
      segments_.push_back(
          value_at<elf::Segment>(file, header_.segments_at + index * sizeof(elf::Segment)));
    }
  }

  std::optional<std::string> run(const Elf& binary) {
    // The linker has worked out each thread's offsets from that alignment.
    const auto misplaces_threads = [&](const elf::Segment& segment) {
      return segment.type == elf::thread_storage_segment && segment.alignment > 1 &&
             shift_ % segment.alignment != 0;
    };
    if (std::any_of(segments_.begin(), segments_.end(), misplaces_threads)) return std::nullopt;
    shifted_.assign(shift_, '\0').append(file_);
    write_header();
    move_segments();
    for (const ElfSection& section : binary.sections()) move_addresses(section);
    return std::move(shifted_);
  }

 private:
  template <typename Record, typename Change>
  void change_each(std::string_view table, Change change) {
    for (std::size_t at = 0; at + sizeof(Record) <= table.size(); at += sizeof(Record)) {
      auto record = value_at<Record>(table, at);
      change(record);
      std::memcpy(&shifted_[shift_ + (table.data() - file_.data()) + at], &record, sizeof record);
    }
  }

  void write_header() {
    FileHeader header = header_;
    header.entry += shift_;
    header.segments_at += shift_;
    header.sections_at = header.section_count = header.names_section = 0;
    std::memcpy(shifted_.data(), &header, sizeof header);
  }

  void move_segments() {
    Address end_of_code = 0;
    const auto table = slice(file_, header_.segments_at, segments_.size() * sizeof(elf::Segment));
    change_each<elf::Segment>(table, [&](elf::Segment& segment) {
      segment.offset += shift_;
      segment.address += shift_;
      if (segment.type != elf::loaded_segment) return;
      if ((segment.flags & elf::executable_flag) != 0) {
        end_of_code = segment.address + segment.size;
      } else if (segment.address / page_bytes * page_bytes < end_of_code) {
        segment.flags |= elf::executable_flag;  // The code's end has moved into its first page.
      }
    });
  }

  void move_pointer_at(Address address) {
    for (const elf::Segment& segment : segments_) {
      const Address within = address - segment.address;
      if (segment.type != elf::loaded_segment || within >= segment.stored_size) continue;
      change_each<Address>(slice(file_, segment.offset + within, sizeof(Address)),
                           [&](Address& pointer) { pointer += shift_; });
    }
  }

  // An even word is a pointer's address, and an odd one marks which of the next 63 are pointers.
  void move_packed_relocations(std::string_view table) {
    Address next = 0;
    change_each<Address>(table, [&](Address& word) {
      if (word % 2 == 0) {
        move_pointer_at(word);
        next = word + sizeof word;
        word += shift_;
        return;
      }
      for (int bit = 1; bit < 64; ++bit, next += sizeof word) {
        if ((word >> bit) % 2 == 1) move_pointer_at(next);
      }
    });
  }

  void move_addresses(const ElfSection& section) {
    if (section.type == elf::dynamic_section) {
      change_each<elf::DynamicEntry<Address>>(section.bytes, [&](auto& entry) {
        const auto& tags = elf::address_tags;
        if (std::find(tags.begin(), tags.end(), entry.tag) != tags.end()) entry.value += shift_;
      });
    } else if (section.type == elf::dynamic_symbol_section) {
      change_each<elf::Symbol>(section.bytes, [&](elf::Symbol& symbol) {
        if (symbol.is_address()) symbol.value += shift_;
      });
    } else if (section.type == elf::relocation_section) {
      change_each<elf::Relocation>(section.bytes, [&](elf::Relocation& each) {
        if (each.type == elf::jump_slot_relocation) move_pointer_at(each.address);
        if (each.type == elf::relative_relocation || each.type == elf::indirect_relocation)
          each.addend += shift_;
        each.address += shift_;
      });
    } else if (section.type == elf::packed_relocation_section) {
      move_packed_relocations(section.bytes);
    }
  }

  std::string_view file_;
  FileHeader header_;
  Address shift_;
  std::vector<elf::Segment> segments_;
  std::string shifted_;
};

}  // namespace

std::optional<std::string> shifted_binary(std::string_view file, std::size_t bytes) try {
  const Elf binary(file);
  if (!binary.is_64_bit() || binary.machine() != elf::x86_64_machine ||
      value_at<FileHeader>(file, 0).type != elf::position_independent_file) {
    return std::nullopt;
  }
  return Shifter(file, bytes).run(binary);
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace perfband
