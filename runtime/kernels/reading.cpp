#include "kernels/reading.hpp"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

#include "binary/bytes.hpp"
#include "os/files.hpp"

namespace perfband {
namespace {

constexpr std::uint64_t max_module_bytes = 256 * mebibyte;
constexpr std::uint64_t max_expansion = 100;

bool expand_into(char* target, std::size_t size, Expander::Method method, std::string_view packed) {
  if (method == Expander::Method::zstd) {
    return ZSTD_decompress(target, size, packed.data(), packed.size()) == size;
  }
  return packed.size() <= LZ4_MAX_INPUT_SIZE &&
         LZ4_decompress_safe(packed.data(), target, static_cast<int>(packed.size()),
                             static_cast<int>(size)) == static_cast<int>(size);
}

}  // namespace

Expander::Expander(std::uint64_t binary_bytes)
    : bytes_left_(max_module_bytes + max_expansion * binary_bytes) {}

std::string_view Expander::expand(Method method, std::string_view packed, std::uint64_t size) {
  if (size > std::min(max_module_bytes, bytes_left_)) {
    throw Error(
        "its compressed code expands past the limit of {} MiB a module, or {} times the file in "
        "all; if it is sound, build it with --no-compress, or for HIP --no-offload-compress",
        max_module_bytes / mebibyte, max_expansion);
  }
  bytes_left_ -= size;
  if (size > room_) {
    // Left uninitialised, so that a size that is merely claimed costs nothing.
    buffer_.reset(new char[size]);
    room_ = size;
  }
  if (!expand_into(buffer_.get(), size, method, packed)) {
    refuse_layout("compressed code that does not expand to its stated size");
  }
  return {buffer_.get(), size};
}

}  // namespace perfband
