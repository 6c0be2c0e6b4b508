#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "os/files.hpp"

namespace perfband {

struct CacheEntry {
  std::string type;
  std::string value;
};
using CMakeCache = std::map<std::string, CacheEntry>;

CMakeCache parse_cmake_cache(std::string_view text);
CMakeCache cache_of(const Path& build);

struct CheckoutMove {
  Path repository;  ///< The work tree that the cache was made for,
  Path build;       ///< its build folder,
  Path checkout;    ///< and the other checkout to configure alike.
};

/// The entries that another checkout would be given, with the values that they would have there.
CMakeCache options_in(const CMakeCache& cache, const CheckoutMove& move);

/// The arguments that configure `move.checkout` with the cache's generator and options.
std::vector<std::string> same_options(const CMakeCache& cache, const CheckoutMove& move);

}  // namespace perfband
