#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/path.hpp"

namespace perfband {

/// What a reference's folder `root` held when it was kept, by the paths within it.
using TreeListing = std::map<std::string, std::string>;

/// Lists `<folder>/root`, and links its files with equal ones in `shared_files`. Data gets a second
/// copy, which is never run.
TreeListing seal_tree(const Path& folder, const Path& shared_files);

/// Takes back whatever running the reference has done to its files. Returns the name of one that is
/// beyond repair. Throws std::system_error.
std::optional<std::string> restore_tree(const Path& folder, const TreeListing& listing);

/// Removes the shared files that no reference links to.
void drop_unused_files(const Path& shared_files);

}  // namespace perfband
