#pragma once

#include <string>
#include <vector>

#include "os/transaction.hpp"

namespace perfband {

/// One baseline file as it should become. A test's rename moves the file as it is.
struct BaselineEdit : PathChange {
  std::vector<std::string> changes;  ///< One line each.
};

/// Every file is planned before any is written, so that bad input changes nothing.
struct EditPlan {
  std::vector<BaselineEdit> edits;
  std::vector<std::string> refusals;
  std::vector<std::string> notes;
  /// Unsteady cases that keep their figures. They do not stand in the way of recording others.
  std::vector<std::string> undecided{};

  [[nodiscard]] bool fails() const {
    return !refusals.empty() || (edits.empty() && !undecided.empty());
  }
};

}  // namespace perfband
