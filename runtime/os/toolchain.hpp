#pragma once

#include <string>

namespace perfband {

/// Of the C library that this process runs on: "2.36".
std::string c_library_version();

/// "" for what is no mangled C++ name.
std::string demangled(const std::string& symbol);

}  // namespace perfband
