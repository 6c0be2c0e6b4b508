#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.hpp"

namespace perfband {

/// Every read of a binary goes through these two, so that no offset in it is trusted.
inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) {
    throw Error(
        "truncated or corrupt: {} bytes at offset {} do not fit in a part of {}; build it "
        "again",
        size, offset, bytes.size());
  }
  return bytes.substr(offset, size);
}

/// The formats are little-endian, as are all hosts that CUDA and ROCm run on.
template <typename Value>
Value value_at(std::string_view bytes, std::uint64_t offset) {
  Value value;
  std::memcpy(&value, slice(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

[[noreturn]] inline void refuse_layout(std::string_view what) {
  throw Error(
      "corrupt, or of a layout that perfband does not know: {}; build it again, and if "
      "this stays, update perfband",
      what);
}

}  // namespace perfband
