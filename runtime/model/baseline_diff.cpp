#include "model/baseline_diff.hpp"

#include <array>

namespace perfband {

std::string_view name_of(Effect effect) {
  constexpr std::array<std::string_view, 5> names{"loosens", "renames", "tightens", "adds",
                                                  "neutral"};
  return names.at(static_cast<std::size_t>(effect));
}

}  // namespace perfband
