#include "binary/archive.hpp"

#include <array>
#include <charconv>

#include "base/text.hpp"
#include "binary/bytes.hpp"
#include "binary/elf.hpp"

namespace perfband {
namespace {

struct MemberHeader {
  std::array<char, 16> name;
  std::array<char, 32> time_owner_and_mode;
  std::array<char, 10> size;
  std::array<char, 2> end;
};

std::uint64_t archive_number(std::string_view field) {
  field = trim(field);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  if (error != std::errc() || end != field.data() + field.size()) {
    refuse_layout("an archive member without a size");
  }
  return number;
}

}  // namespace

std::vector<std::string_view> objects_in_archive(std::string_view archive) {
  std::vector<std::string_view> objects;
  for (std::uint64_t at = archive_magic.size(); at < archive.size(); at += at % 2) {
    const auto header = value_at<MemberHeader>(archive, at);
    const auto member = slice(archive, at + sizeof header,
                              archive_number({header.size.data(), header.size.size()}));
    // The symbol index lists where members start, which shows a cut between two of them.
    if (starts_with({header.name.data(), header.name.size()}, "/ ")) {
      const std::uint64_t count = __builtin_bswap32(value_at<std::uint32_t>(member, 0));
      slice(archive, __builtin_bswap32(value_at<std::uint32_t>(member, 4 * count)), sizeof header);
    }
    if (Elf::starts(member)) objects.push_back(member);
    at += sizeof header + member.size();
  }
  return objects;
}

}  // namespace perfband
