#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/case.hpp"

namespace perfband {

struct XmlElement {
  std::string name;
  std::size_t line = 0;
  Facts attributes;
  std::string text;  ///< Only its start, which is enough for a message.
  std::vector<XmlElement> children;
};

/// Throws Error with `name` and the line.
XmlElement parse_xml(std::string_view text, const std::string& name);

}  // namespace perfband
