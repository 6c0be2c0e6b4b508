#include "core/test_result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace perfband {

Verdict overall_verdict(const std::vector<CaseResult>& cases, bool advisory) {
  Verdict worst = Verdict::skipped;
  for (const CaseResult& item : cases) {
    // A case that was measured, with nothing to compare it with, does not make its test a skip.
    const Verdict least = item.checks.empty() ? Verdict::skipped : Verdict::pass;
    worst = worse_of(worst, std::max(least, item.verdict), advisory);
  }
  return worst;
}

std::string build_type_conflict(const Facts& recorded, const std::string& build_type) {
  const std::string old = fact(recorded, "build_type");
  if (old.empty() || build_type.empty() || equal_ignoring_case(old, build_type)) return "";
  return fmt::format("the baseline comes from build type {}, and this is {}", old, build_type);
}

}  // namespace perfband
