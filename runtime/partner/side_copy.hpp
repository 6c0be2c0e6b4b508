#pragma once

#include <functional>

#include "partner/side.hpp"

namespace perfband {

/// Where a copy of a side keeps what.
struct CopyLayout {
  std::function<Path(const Path&)> place_of;
  /// What is not carried stays where it is, and the copy has a link to it.
  std::function<bool(const Path&)> carries;
};

/// Copies a side with its links and times, and returns the call that runs the copy. That loads no
/// library from the project's own folders, which may hold another commit by then.
TestSpec copy_side(const Side& side, const CopyLayout& layout);

}  // namespace perfband
