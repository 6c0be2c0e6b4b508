#pragma once

#include <array>
#include <string_view>

namespace perfband {

/// What a test measures, which is also its CTest label. `unknown`: its spec could not be read.
enum class TestKind { unknown, host, gpu, kernels };

constexpr std::array<std::string_view, 4> test_kind_names{"", "host", "gpu", "static"};

inline std::string_view name_of(TestKind kind) {
  return test_kind_names.at(static_cast<std::size_t>(kind));
}

/// Throws Error for a word that names no kind.
TestKind test_kind_named(std::string_view name);

}  // namespace perfband
