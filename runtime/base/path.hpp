#pragma once

#include <filesystem>

namespace perfband {

using Path = std::filesystem::path;

}  // namespace perfband
