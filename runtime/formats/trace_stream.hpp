#pragma once

#include <functional>
#include <istream>
#include <string>

#include "json/document.hpp"

namespace perfband {

/// Gives each event of a Chrome trace to `take`, and holds one at a time. An event keeps only the
/// arguments that perfband reads. It returns the trace's "deviceProperties", or null.
Json stream_trace(std::istream& text, const std::string& name,
                  const std::function<void(const Json& event)>& take);

}  // namespace perfband
