#pragma once

#include <optional>
#include <string>

#include "judge/evidence.hpp"
#include "judge/sequential.hpp"
#include "judge/situation.hpp"

namespace perfband {

/// What a case is compared with. A pair whose partner gives no figure falls back to `baseline`.
enum class Against { nothing, baseline, base, reference, file };

struct CaseBasis {
  Against against = Against::nothing;
  std::optional<Expectation> committed;
  /// The partner on the baseline's scale: the base's own baseline, or the reference's standing.
  std::optional<Expectation> partner_committed;
  bool partner_is_proven = true;
  Policy policy;
  StoppingRule alone = StoppingRule::exact;  ///< For its own figures.
  std::size_t suite_size = 1;
};

/// `first` is the case as its first round gave it.
CaseBasis basis_of(const Situation& situation, const Case& first, std::size_t suite_size);

/// The committed figures that apply to a case.
std::optional<Expectation> committed_figures(const Situation& situation, const std::string& name);

/// What a reference holds for a case, if it was kept with the figures that are committed now.
const KeptCase* kept_case(const Situation& situation, const KeptReference& reference,
                          const std::string& name);

}  // namespace perfband
