#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace perfband {

/// A program or library whose code and data all lie that much further on, and one cache line, as
/// after an edit in front of them. `bytes` is a multiple of 16. Nothing unless it is a
/// position-independent x86-64 file. Code that relies on more strictly aligned data will crash.
std::optional<std::string> shifted_binary(std::string_view file, std::size_t bytes);

}  // namespace perfband
