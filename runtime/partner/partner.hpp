#pragma once

#include <string>

#include "judge/situation.hpp"
#include "model/reason.hpp"
#include "model/spec.hpp"

namespace perfband {

/// The other side of a pair, ready to run.
struct PartnerProgram {
  TestSpec call;  ///< With its own environment.
  Likeness likeness = Likeness::separate;
  Reasons remarks{};

  /// The first cause stands.
  void doubt(reason::Doubt::Cause cause, const std::string& subject) {
    if (likeness == Likeness::doubtful) return;
    likeness = Likeness::doubtful;
    remarks.emplace_back(reason::Doubt{cause, subject});
  }
};

}  // namespace perfband
