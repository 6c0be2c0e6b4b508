#pragma once

#include <optional>

#include "store/test_tree.hpp"

namespace perfband {

/// A file with device code compiled with -G, among those that the test's command names and the
/// libraries that they link. The flag can come from anywhere, so only the binaries know.
std::optional<Path> device_debug_file(const TestSpec& spec);

}  // namespace perfband
