#include "partner/reference_call.hpp"

#include "measure/call_environment.hpp"
#include "partner/side.hpp"

namespace perfband {

TestSpec running_call(const StoredReference& reference, const TestSpec& own) {
  const ProjectFolders folders = with_whole_repository(own).folders;
  return with_own_environment(
      reference.call, own, [&](const Path& named) -> std::optional<std::string> {
        const auto copy = folders.counterpart(folders.settled(named), reference.own_folders());
        std::error_code unreadable;
        return copy && std::filesystem::exists(*copy, unreadable) ? copy : std::nullopt;
      });
}

FileSet linked_outside(const StoredReference& reference, const TestSpec& call) {
  const Side side = list_side(call, library_search_path(call));
  FileSet outside;
  for (const auto& [path, entry] : side.files.entries()) {
    if (entry.status.kind == FileStatus::Kind::file && !lies_in(reference.folder, path))
      outside.add(path);
  }
  return outside;
}

void add_watched_outside(StoredReference& reference, const Program& copy, FileSet& shared) {
  const Footprint used = copy.watch();
  reference.server = used.server;
  for (const auto& [named, use] : used.inputs) {
    if (lies_in(reference.folder, named) || is_machines_file(named, reference.then)) continue;
    const Path path = reference.then.settled(named);
    if (is_bookkeeping(path, reference.then)) continue;
    // Outside the project, a folder's names change with every package that is installed.
    if (use == Footprint::Use::read && reference.then.root_of(path) != nullptr) {
      shared.add_listed(path, [](const Path& /*child*/) { return true; });
    } else {
      shared.add(named);
    }
  }
}

}  // namespace perfband
