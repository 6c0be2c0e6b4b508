#pragma once

#include <functional>
#include <optional>

#include "partner/partner.hpp"
#include "partner/reference_store.hpp"

namespace perfband {

/// The sound reference that counts for the most committed cases. Among equals it is one that is
/// identical to the change, which used `used`, or else the oldest: each update that a standing
/// passes through adds its noise.
std::optional<StoredReference> choose_reference(const ReferenceStore& store,
                                                const Situation& situation, const Program& change,
                                                const std::function<const Footprint&()>& used,
                                                Reasons& remarks);

/// Points a reference's call at its copies, and finds out whether it uses anything altered since.
PartnerProgram prepare_reference(const StoredReference& reference, const Program& change,
                                 const Footprint& used);

/// Keeps a program, and drops the references that it replaces. The oldest of them stays if
/// `was_paired`, since the new one's standing comes from it.
void keep_reference(const ReferenceStore& store, StoredReference reference, const Footprint& used,
                    bool was_paired);

}  // namespace perfband
