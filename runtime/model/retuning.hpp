#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/case.hpp"

namespace perfband {

/// The instantiations that one which appeared may have replaced.
struct Predecessors {
  /// The one that it is shown with. Empty where more appeared than went, and this is left over.
  std::string replaced;
  /// Others that are about as close. It has to be no worse than these either.
  std::vector<std::string> rivals;
};

/// By case name.
using KernelFigures = std::map<std::string, const Metrics*>;

/// Matches cases that serve the same cards: those of one template by their closest arguments, and
/// then those that differ in a trailing number or in what follows their name. Figures only break
/// ties. Each that is gone is replaced at most once. The result holds those that appeared and have
/// a predecessor.
std::map<std::string, Predecessors> match_retuned(const KernelFigures& gone,
                                                  const KernelFigures& appeared);

}  // namespace perfband
