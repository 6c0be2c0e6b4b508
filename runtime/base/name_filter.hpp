#pragma once

#include <functional>
#include <string>

namespace perfband {

using NameFilter = std::function<bool(const std::string&)>;

/// Matches anywhere in a name, by a POSIX extended regular expression; "" matches every name.
/// `origin` is the variable or option that the Error for a bad pattern names.
NameFilter name_filter(const std::string& pattern, const std::string& origin);

}  // namespace perfband
