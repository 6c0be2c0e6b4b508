#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/reason.hpp"
#include "partner/reference_record.hpp"
#include "store/test_tree.hpp"

namespace perfband {

/// One test's references, under `<build>/perfband/references`. Equal files are stored once.
/// Only a reference that is itself damaged is dropped; one that cannot be read just now stays.
class ReferenceStore {
 public:
  ReferenceStore(const TestTree& tree, TestSpec spec);

  /// Oldest first. Those of the first schema have no `files_digest`.
  std::vector<StoredReference> load(Reasons& remarks) const;
  /// One of those may be this test under an earlier name.
  [[nodiscard]] std::vector<StoredReference> load_of_removed_tests() const;
  std::optional<ReferenceFiles> load_files(const StoredReference& reference,
                                           Reasons& remarks) const;

  /// Makes its files as they were kept, and says if that worked. It then counts as recently used.
  bool restore(const StoredReference& reference, const ReferenceFiles& files,
               Reasons& remarks) const;

  /// An empty folder for another.
  [[nodiscard]] Path new_folder() const;
  [[nodiscard]] Path shared_files() const { return root_ / "files"; }

  void drop(const Path& folder) const;
  void drop_damaged(const Path& folder, const std::string& damage, Reasons& remarks) const;
  /// Past a few references, the least recently used go.
  void drop_surplus() const;

 private:
  std::vector<StoredReference> load_from(const Path& home, Reasons& remarks) const;

  const TestTree& tree_;
  Path root_;
  Path home_;
  TestSpec spec_;
};

}  // namespace perfband
