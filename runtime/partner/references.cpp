#include "partner/references.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "judge/basis.hpp"
#include "os/environment.hpp"
#include "partner/identity.hpp"

namespace perfband {
namespace {

// Code and data beside the CMake project are the project's too.
TestSpec with_whole_repository(TestSpec spec) {
  spec.folders.source = repository_top(spec.folders.source);
  return spec;
}

std::size_t cases_covered(const Situation& situation, const StoredReference& reference) {
  const auto& cases = reference.figures.cases;
  if (reference.profile != situation.profile) return 0;
  return std::count_if(cases.begin(), cases.end(), [&](const auto& entry) {
    return kept_case(situation, reference.figures, entry.first) != nullptr;
  });
}

bool is_identical(const StoredReference& reference, const Program& change, const Footprint& used) {
  const TestSpec own = with_whole_repository(change.spec());
  const auto is_as_kept = [&](const auto& input) {
    const Path path = own.folders.settled(input.first);
    const auto then = own.folders.counterpart(path, reference.spec.folders);
    if (!then && is_system_file(path)) return true;
    const auto kept = reference.inputs.find(then.value_or(path));
    return (kept == reference.inputs.end() ? "" : kept->second) ==
           mark_of(path, input.second, own.folders);
  };
  return reference.is_whole && !doubt_in(used) && !used.keeps_state &&
         makes_same_call(own, reference.spec) &&
         std::all_of(used.inputs.begin(), used.inputs.end(), is_as_kept);
}

TestSpec call_of_copies(const StoredReference& reference, const TestSpec& change) {
  const ProjectFolders& own = change.folders;
  TestSpec spec = reference.spec;
  const ProjectFolders then = spec.folders;
  const auto to_copy = [&](const Path& named) {
    const Path path = then.settled(named);
    return then.root_of(path) != nullptr ? reference.copy_of(path) : named;
  };
  replace_paths(spec, to_copy);
  separate_environment(spec, change, [&](const Path& named) {
    const auto path = own.counterpart(own.settled(named), then);
    return path && !stamp_of(to_copy(*path)).empty() ? to_copy(*path) : named;
  });
  std::vector<std::string> libraries = reference.library_folders;
  std::stable_partition(libraries.begin(), libraries.end(),
                        [&](const std::string& folder) { return then.root_of(folder) != nullptr; });
  for (std::string& folder : libraries) folder = to_copy(folder);
  prepend_search_path("LD_LIBRARY_PATH", libraries, spec.environment);
  return spec;
}

// A path that was compiled into the program still leads to the project's own files.
std::optional<Path> altered_file(const StoredReference& reference, const Footprint& used) {
  const ProjectFolders& then = reference.spec.folders;
  const ProjectFolders copies{reference.folder / "root", reference.folder / "root"};
  for (const auto& [named, use] : used.inputs) {
    Path path = then.settled(named);
    if (copies.root_of(path) != nullptr) {
      // Large data is only linked to.
      if (!std::filesystem::is_symlink(path)) continue;
      path = std::filesystem::read_symlink(path);
    }
    const auto kept = reference.inputs.find(path);
    if (kept == reference.inputs.end() || stamp_of(path) == "folder") continue;
    if (kept->second != mark_of(path, use, then)) return path;
  }
  return std::nullopt;
}

// Whether `newer` counts wherever `older` does.
bool replaces(const StoredReference& newer, const StoredReference& older) {
  const auto& cases = newer.figures.cases;
  const auto is_covered = [&](const auto& old) {
    const auto kept = cases.find(old.first);
    return kept != cases.end() && same_figures(kept->second.entry, old.second.entry);
  };
  return newer.profile == older.profile &&
         std::all_of(older.figures.cases.begin(), older.figures.cases.end(), is_covered);
}

}  // namespace

std::optional<StoredReference> choose_reference(const ReferenceStore& store,
                                                const Situation& situation, const Program& change,
                                                const std::function<const Footprint&()>& used,
                                                Reasons& remarks) {
  std::vector<std::pair<std::pair<std::size_t, bool>, StoredReference>> ranked;
  for (StoredReference& reference : store.load(remarks)) {
    const std::size_t covered = cases_covered(situation, reference);
    if (covered == 0) continue;
    const bool identical = is_identical(reference, change, used());
    ranked.emplace_back(std::pair(covered, identical), std::move(reference));
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& left, const auto& right) { return left.first > right.first; });
  for (auto& [rank, reference] : ranked) {
    if (store.verify(reference, remarks)) return std::move(reference);
  }
  return std::nullopt;
}

PartnerProgram prepare_reference(const StoredReference& reference, const Program& change,
                                 const Footprint& used) {
  PartnerProgram partner{call_of_copies(reference, with_whole_repository(change.spec()))};
  if (is_identical(reference, change, used)) {
    partner.likeness = Likeness::identical;
    return partner;
  }
  try {
    change.alike(partner.spec).survey(partner.used);
  } catch (const RunFailure& failure) {
    if (change.is_overdue()) throw RunFailure("in the kept reference, {}", failure.what());
    partner.used.gap = "its watched run failed";  // Its real runs will say why.
  }
  partner.doubt(doubt_in(partner.used));
  if (const auto file = altered_file(reference, partner.used)) partner.entangle(*file);
  return partner;
}

void keep_reference(const ReferenceStore& store, StoredReference reference, const Footprint& used,
                    bool was_paired) {
  reference.spec = with_whole_repository(reference.spec);
  Reasons already_said;
  bool spares_one = was_paired;
  for (const StoredReference& older : store.load(already_said)) {
    if (!replaces(reference, older)) continue;
    if (!(replaces(older, reference) && std::exchange(spares_one, false))) store.drop(older.folder);
  }
  store.keep(std::move(reference), used);
}

}  // namespace perfband
