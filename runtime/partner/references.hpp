#pragma once

#include <optional>

#include "measure/program.hpp"
#include "partner/partner.hpp"
#include "partner/reference_store.hpp"

namespace perfband {

struct ChosenReference {
  StoredReference stored;
  PartnerProgram program;
};

/// The usable reference that counts for the most committed cases, ready to run. Among equals it is
/// one that is identical to the change, then one that is in no doubt, and then the oldest: each
/// update that a standing passes through adds its noise. `own` is the call that `change` runs.
std::optional<ChosenReference> choose_reference(const ReferenceStore& store,
                                                const Situation& situation, const TestSpec& own,
                                                const Program& change, Reasons& remarks);

}  // namespace perfband
