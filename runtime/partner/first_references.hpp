#pragma once

#include "measure/program.hpp"
#include "partner/reference_store.hpp"

namespace perfband {

/// Rewrites a reference of the first schema in place. Returns false, with a remark, if it is
/// damaged or cannot be rewritten now.
bool migrate_reference(const ReferenceStore& store, StoredReference& reference, const TestSpec& own,
                       const Program& change, Reasons& remarks);

}  // namespace perfband
