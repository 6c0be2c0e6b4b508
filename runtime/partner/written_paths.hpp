#pragma once

#include "partner/side.hpp"

namespace perfband {

/// Adds to `reached` what the absolute paths in a side's programs and small files lead to. No copy
/// or other checkout can point those at its own files. `project` is whose folders count whole.
void add_written_paths(const Side& side, const ProjectFolders& project, FileSet& reached);

}  // namespace perfband
