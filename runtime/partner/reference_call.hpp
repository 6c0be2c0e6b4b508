#pragma once

#include "measure/program.hpp"
#include "partner/reference_record.hpp"

namespace perfband {

/// The call that runs a reference beside the test whose call is `own`.
TestSpec running_call(const StoredReference& reference, const TestSpec& own);

/// What that call loads and names outside the reference's own files.
FileSet linked_outside(const StoredReference& reference, const TestSpec& call);

/// Watches the copy, sets its `server`, and adds what it used outside its own files to `shared`.
void add_watched_outside(StoredReference& reference, const Program& copy, FileSet& shared);

}  // namespace perfband
