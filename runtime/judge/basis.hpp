#pragma once

#include <map>
#include <optional>
#include <string>

#include "judge/evidence.hpp"
#include "judge/sequential.hpp"
#include "judge/situation.hpp"

namespace perfband {

/// What a case is compared with. A pair whose partner gives no figure falls back to `baseline`.
enum class Against { nothing, baseline, base, reference, file };

/// Whether a test's pair can be measured on fresh copies of its files, or already is.
enum class OtherLayouts { impossible, possible, begun };

struct CaseBasis {
  Against against = Against::nothing;
  std::optional<Expectation> committed;
  /// The partner on the baseline's scale: the base's own baseline, or the reference's standing.
  std::optional<Expectation> partner_committed;
  bool partner_is_proven = true;
  Policy policy;
  StoppingRule alone = StoppingRule::exact;  ///< For its own figures.
  std::size_t suite_size = 1;
  OtherLayouts other_layouts = OtherLayouts::impossible;
};

/// `first` is the case as its first round gave it.
CaseBasis basis_of(const Situation& situation, const Case& first, std::size_t suite_size);

/// The committed figures that apply to a case.
std::optional<Expectation> committed_figures(const Situation& situation, const std::string& name);

/// What a reference holds for a case, if it counts for the figures that are committed now.
const KeptCase* kept_case(const Situation& situation, const KeptReference& reference,
                          const std::string& name);

/// A partner's names for the baseline's cases, where they differ, with the baseline's. A case that
/// `perfband rename` has moved is known by its figures.
using Renames = std::map<std::string, std::string>;
Renames renames_since(const KeptReference& partner, const Baseline& now);
Renames reversed(const Renames& renames);

template <typename Entry>
void rename_cases(std::map<std::string, Entry>& cases, const Renames& renames) {
  for (const auto& [from, to] : renames) {
    auto entry = cases.extract(from);
    if (entry.empty()) continue;
    entry.key() = to;
    cases.insert(std::move(entry));
  }
}

}  // namespace perfband
