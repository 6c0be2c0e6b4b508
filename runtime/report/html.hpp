#pragma once

#include <string>

#include "model/review.hpp"

namespace perfband {

/// One page with no scripts and no other files, which draws each case against its band.
std::string html_report(const Review& review);

}  // namespace perfband
