#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace perfband {

/// How a test says that the kernels whose case names match `pattern` are launched.
struct DeclaredLaunch {
  std::string pattern;
  std::optional<std::uint64_t> threads;
  std::uint64_t dynamic_shared_bytes = 0;
};

}  // namespace perfband
