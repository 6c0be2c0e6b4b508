#include "os/toolchain.hpp"

#include <cxxabi.h>
#include <gnu/libc-version.h>

#include <cstdlib>
#include <memory>

namespace perfband {

std::string c_library_version() { return ::gnu_get_libc_version(); }

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : "";
}

}  // namespace perfband
