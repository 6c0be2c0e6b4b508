#include "partner/references.hpp"

#include <algorithm>
#include <map>

#include "binary/libraries.hpp"
#include "judge/basis.hpp"
#include "partner/first_references.hpp"
#include "partner/reference_call.hpp"
#include "partner/side.hpp"

namespace perfband {
namespace {

std::size_t cases_covered(const Situation& situation, const StoredReference& reference) {
  const auto& cases = reference.figures.cases;
  if (reference.profile != situation.profile) return 0;
  return std::count_if(cases.begin(), cases.end(), [&](const auto& entry) {
    return kept_case(situation, reference.figures, entry.first) != nullptr;
  });
}

// A listed folder's mark holds its names, so DATA has no file that this does not see.
bool is_identical(const StoredReference& reference, const ReferenceFiles& files,
                  const TestSpec& own) {
  const TestSpec call = with_whole_repository(own);
  return call_digest(call) == reference.original_call &&
         std::all_of(files.originals.begin(), files.originals.end(), [&](const auto& original) {
           const Path then = original.first;
           return is_as_known(reference.then.counterpart(then, call.folders).value_or(then),
                              original.second, call.folders);
         });
}

std::optional<std::string> altered_file(const StoredReference& reference,
                                        const ReferenceFiles& files, const TestSpec& call) {
  for (const auto& [path, known] : files.shared) {
    if (!is_as_known(path, known, reference.then)) return path;
  }
  const FileSet linked = linked_outside(reference, call);
  for (const auto& [path, entry] : linked.entries()) {
    if (files.shared.count(path) == 0 && is_elf_file(path)) return path;
  }
  return std::nullopt;
}

PartnerProgram program_of(const StoredReference& reference, const ReferenceFiles& files,
                          const TestSpec& own) {
  PartnerProgram partner{running_call(reference, own)};
  if (const auto file = altered_file(reference, files, partner.call)) {
    partner.doubt(reason::Doubt::Cause::altered_file, *file);
  } else if (!reference.server.empty()) {
    partner.doubt(reason::Doubt::Cause::server, reference.server);
  } else if (is_identical(reference, files, own)) {
    partner.likeness = Likeness::identical;
  }
  return partner;
}

int preference_for(Likeness likeness) {
  return likeness == Likeness::identical ? 2 : likeness == Likeness::separate ? 1 : 0;
}

}  // namespace

std::optional<ChosenReference> choose_reference(const ReferenceStore& store,
                                                const Situation& situation, const TestSpec& own,
                                                const Program& change, Reasons& remarks) {
  std::map<std::size_t, std::vector<StoredReference>, std::greater<>> by_coverage;
  for (StoredReference& reference : store.load(remarks)) {
    if (const std::size_t covered = cases_covered(situation, reference))
      by_coverage[covered].push_back(std::move(reference));
  }
  for (auto& [covered, references] : by_coverage) {
    std::optional<ChosenReference> best;
    for (StoredReference& reference : references) {
      if (reference.files_digest.empty() &&
          !migrate_reference(store, reference, own, change, remarks))
        continue;
      const auto files = store.load_files(reference, remarks);
      if (!files || !store.restore(reference, *files, remarks)) continue;
      PartnerProgram program = program_of(reference, *files, own);
      if (best && preference_for(program.likeness) <= preference_for(best->program.likeness))
        continue;
      best = {std::move(reference), std::move(program)};
      if (best->program.likeness == Likeness::identical) break;
    }
    if (best) return best;
  }
  return std::nullopt;
}

}  // namespace perfband
