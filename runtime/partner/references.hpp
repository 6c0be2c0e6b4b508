#pragma once

#include <optional>

#include "judge/case.hpp"
#include "measure/program.hpp"
#include "partner/partner.hpp"
#include "partner/reference_store.hpp"

namespace perfband {

struct ChosenReference {
  StoredReference stored;
  KeptReference figures;  ///< Under the names that its cases have now.
  PartnerProgram program;
};

/// The usable reference that counts for the most committed cases, ready to run. Among equals it is
/// one that was kept with those very figures, then one that is identical to the change, then one
/// that is in no doubt, and then the oldest: each update that a standing passes through adds its
/// noise. `own` is the call that `change` runs.
std::optional<ChosenReference> choose_reference(const ReferenceStore& store,
                                                const Situation& situation, const TestSpec& own,
                                                const Program& change, Reasons& remarks);

/// Lets a partner count for a figure that was just measured beside it, so that the case stays
/// paired once an update or `perfband accept` has recorded that. Says if there was such a figure.
bool add_successor(const CaseJudgement& judged, KeptCase& partner);
/// The same for all cases, and on disk.
void note_successors(ChosenReference& reference, const std::vector<CaseJudgement>& judged,
                     Reasons& remarks);

}  // namespace perfband
