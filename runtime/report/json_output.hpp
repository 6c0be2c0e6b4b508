#pragma once

#include <string>

#include "model/history.hpp"
#include "model/review.hpp"

namespace perfband {

/// docs/review.md describes these formats.
std::string json_report(const Review& review);
std::string json_diff(const BaselineDiff& diff);
std::string json_history(const History& history);

}  // namespace perfband
