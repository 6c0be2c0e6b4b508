#pragma once

#include <string>

#include "model/case.hpp"

namespace perfband {

/// What `perfband show` prints: tables, then notes. Cases that bring their own columns get a table
/// for each selector, since each benchmark has its own axes.
std::string case_listing(const Measurement& measurement);

/// The same for `--json`, one case a line.
std::string case_listing_json(const Measurement& measurement, std::string_view format);

}  // namespace perfband
