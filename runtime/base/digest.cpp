#include "base/digest.hpp"

#include <fmt/format.h>

// So that no library has to be linked, or be present where a bundle runs.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

namespace perfband {

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::string digest_of(std::istream& stream) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  std::array<char, 65536> piece;
  do {
    stream.read(piece.data(), piece.size());
    XXH3_64bits_update(&state, piece.data(), static_cast<std::size_t>(stream.gcount()));
  } while (stream);
  return fmt::format("{:016x}", XXH3_64bits_digest(&state));
}

}  // namespace perfband
