#pragma once

#include <functional>
#include <string>

#include "model/case.hpp"

namespace perfband {

/// Cases that need not all be in memory at once.
struct ListedCases {
  const Measurement& heading;  ///< Only its context and notes count.
  std::size_t size;
  std::function<Case(std::size_t)> at;
};

ListedCases listed_cases(const Measurement& measurement);

/// What `perfband show` prints: tables, then notes. Cases that bring their own columns get a table
/// for each selector, since each benchmark has its own axes.
std::string case_listing(const ListedCases& cases);

/// The same for `--json`, one case a line.
std::string case_listing_json(const ListedCases& cases, std::string_view format);

}  // namespace perfband
