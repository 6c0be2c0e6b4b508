#pragma once

#include <map>
#include <string>
#include <vector>

#include "judge/situation.hpp"
#include "model/reason.hpp"
#include "os/footprint.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// A program that an update measured, with the project's files that it used.
struct StoredReference {
  Path folder;
  std::string profile;
  TestSpec spec;  ///< The call, with the paths that it had then.
  KeptReference figures;
  /// Each input as it was: a digest within the project, and a stamp outside it.
  std::map<std::string, std::string> inputs{};
  std::map<std::string, std::string> copies{};  ///< The digest of each copy, by the input's path.
  std::vector<std::string> library_folders{};
  bool is_whole = true;  ///< `inputs` is all that it depends on.

  [[nodiscard]] Path copy_of(const Path& path) const {
    return folder / "root" / path.relative_path();
  }
};

/// One test's references, under `<build>/perfband/references`. Equal files are stored once.
class ReferenceStore {
 public:
  ReferenceStore(const TestTree& tree, TestSpec spec);

  /// Oldest first. It drops those that are half-written or unreadable.
  std::vector<StoredReference> load(Reasons& remarks) const;

  /// Checks its copies, and drops it if one is damaged. Otherwise it counts as recently used.
  bool verify(const StoredReference& reference, Reasons& remarks) const;

  /// Copies what `reference.spec` used. Past a few references, the least recently used one goes.
  void keep(StoredReference reference, const Footprint& used) const;

  void drop(const Path& folder) const;

 private:
  Path root_;
  Path home_;
  TestSpec spec_;
};

/// Drops the references of tests that the build no longer has, and the files that none uses.
void drop_references_of_removed_tests(const TestTree& tree);

/// What `inputs` holds for a file.
std::string mark_of(const Path& path, Footprint::Use use, const ProjectFolders& folders);

}  // namespace perfband
