#pragma once

#include "judge/situation.hpp"
#include "measure/program.hpp"
#include "model/reason.hpp"
#include "os/footprint.hpp"

namespace perfband {

/// The other side of a pair, ready to run.
struct PartnerProgram {
  TestSpec spec;
  Footprint used{};
  Likeness likeness = Likeness::separate;
  Reasons remarks{};  ///< Why it is doubtful or entangled.

  void entangle(const Path& altered_file) {
    likeness = Likeness::entangled;
    remarks = {reason::UsesAlteredFile{altered_file}};
  }
  void doubt(const std::optional<reason::Doubt>& why) {
    if (!why || likeness >= Likeness::doubtful) return;
    likeness = Likeness::doubtful;
    remarks = {*why};
  }
};

}  // namespace perfband
