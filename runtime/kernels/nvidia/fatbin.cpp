// A .nv_fatbin section is a row of containers, one a module. Each holds entries: the module's PTX
// or machine code for one architecture.
#include "kernels/nvidia/fatbin.hpp"

#include "binary/bytes.hpp"
#include "kernels/nvidia/cubin.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

enum class EntryKind : std::uint16_t { ptx = 1, cubin = 2, lto = 8 };

struct EntryHeader {
  EntryKind kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t payload_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t unused[2];
  std::uint32_t architecture;
  std::uint64_t unused_too;
  std::uint64_t flags;
  std::uint64_t unused_also;
  std::uint64_t expanded_bytes;
};
static_assert(sizeof(ContainerHeader) == 16 && sizeof(EntryHeader) == 64);

constexpr std::uint32_t container_magic = 0xba55ed50;
constexpr std::uint64_t debug_flag = 0x2;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t one_architecture_flag = 0x100000;
constexpr std::uint64_t one_family_flag = 0x200000;

Architecture architecture_of(const EntryHeader& entry) {
  if ((entry.flags & one_architecture_flag) != 0)
    return nvidia_architecture(entry.architecture, "a");
  if ((entry.flags & one_family_flag) != 0) return nvidia_architecture(entry.architecture, "f");
  return nvidia_architecture(entry.architecture, "");
}

template <typename Visit>
void for_each_module(std::string_view section, Visit visit) {
  // The linker pads between containers with zeros.
  for (auto at = section.find_first_not_of('\0'); at != std::string_view::npos;
       at = section.find_first_not_of('\0', at)) {
    const auto container = value_at<ContainerHeader>(section, at);
    if (container.magic != container_magic || container.version != 1 ||
        container.header_bytes < sizeof container) {
      refuse_layout(fmt::format("a fat binary with magic {:#x} and version {}", container.magic,
                                container.version));
    }
    const auto body = slice(section, at + container.header_bytes, container.body_bytes);
    visit(body);
    at += container.header_bytes + body.size();
  }
}

void read_machine_code(const EntryHeader& entry, std::string_view payload, BinaryReading& reading) {
  if ((entry.flags & (zstd_flag | lz4_flag)) != 0) {
    payload = reading.expander.expand(
        (entry.flags & zstd_flag) != 0 ? Expander::Method::zstd : Expander::Method::lz4,
        slice(payload, 0, entry.compressed_bytes), entry.expanded_bytes);
  }
  read_cubin(payload, architecture_of(entry), reading.code);
}

void read_module(std::string_view bytes, BinaryReading& reading) {
  bool compiled = false;
  for (std::uint64_t at = 0; at < bytes.size();) {
    const auto entry = value_at<EntryHeader>(bytes, at);
    if (entry.header_bytes < sizeof entry) refuse_layout("a fat binary entry with a short header");
    const auto payload = slice(bytes, at + entry.header_bytes, entry.payload_bytes);
    if (entry.kind == EntryKind::cubin) {
      read_machine_code(entry, payload, reading);
      compiled = true;
    } else if (entry.kind != EntryKind::ptx && entry.kind != EntryKind::lto) {
      refuse_layout(fmt::format("device code of kind {}", static_cast<int>(entry.kind)));
    }
    reading.release(payload);
    at += entry.header_bytes + payload.size();
  }
  if (!compiled && !bytes.empty()) ++reading.code.uncompiled_modules;
}

}  // namespace

bool starts_fatbin(std::string_view bytes) {
  return bytes.size() >= sizeof container_magic &&
         value_at<std::uint32_t>(bytes, 0) == container_magic;
}

// One flag covers all of a module's entries, so the first one tells.
bool has_debug_module(std::string_view section, const Release& release) {
  bool found = false;
  for_each_module(section, [&](std::string_view entries) {
    if (!entries.empty()) found |= (value_at<EntryHeader>(entries, 0).flags & debug_flag) != 0;
    release(entries);
  });
  return found;
}

void read_fatbin(std::string_view section, BinaryReading& reading) {
  for_each_module(section, [&](std::string_view entries) { read_module(entries, reading); });
}

}  // namespace perfband
