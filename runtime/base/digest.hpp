#pragma once

#include <istream>
#include <string>
#include <string_view>

namespace perfband {

/// A hash that is the same on every machine. It guards against mix-ups, not against forgery.
std::string digest_of(std::string_view bytes);
/// Reads to the end, a piece at a time.
std::string digest_of(std::istream& stream);

}  // namespace perfband
