#pragma once

#include <optional>
#include <vector>

#include "judge/kernel_lineage.hpp"
#include "judge/test.hpp"

namespace perfband {

Verdict worst_of_checks(const std::vector<Check>& checks);

/// One kernel against its forerunners in one place.
struct Descent {
  std::optional<Forerunner> partner;   ///< The same kernel, or the one that it replaced.
  std::optional<Forerunner> decisive;  ///< What `checks` compare with: that, or a better rival.
  std::vector<Check> checks;

  [[nodiscard]] bool is_same() const { return partner && partner->role == Forerunner::Role::same; }
  [[nodiscard]] bool is_worse() const { return worst_of_checks(checks) == Verdict::regressed; }
};

Descent descent_in(const KernelLineage& lineage, const Case& kernel, const Policy& policy,
                   std::optional<double> own_tolerance = {});

/// Puts what changed before the other reasons.
void explain_descent(const Case& kernel, const Policy& policy, const Descent& descent,
                     CaseJudgement& judged);

/// Nothing if the baseline has all that it should.
std::optional<Expectation> to_record(const Case& kernel, const Policy& policy,
                                     const Descent& recorded, const CaseResult& result);

}  // namespace perfband
