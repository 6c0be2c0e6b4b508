#pragma once

#include <cstddef>
#include <string>

#include "model/review.hpp"

namespace perfband {

/// "comment", "summary", "none" or a number, as bytes. Throws Error for anything else.
std::size_t parse_markdown_limit(const std::string& text);

/// GitHub-flavoured Markdown of at most `limit` bytes. It says what it left out to fit.
std::string markdown_report(const Review& review, std::size_t limit);
std::string markdown_diff(const BaselineDiff& diff, std::size_t limit);

}  // namespace perfband
