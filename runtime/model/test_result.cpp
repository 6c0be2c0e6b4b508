#include "model/test_result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/reason.hpp"

namespace perfband {

bool partner_failed(const TestResult& result) {
  const auto& cases = result.cases;
  const auto lost_it = [](const CaseResult& item) {
    return has_code(item.notes, reason::Unpaired::code);
  };
  return std::none_of(cases.begin(), cases.end(), is_paired) &&
         (has_code(result.notes, reason::PartnerFailed::code) ||
          std::any_of(cases.begin(), cases.end(), lost_it));
}

Verdict verdict_for_test(const CaseResult& item) {
  return std::max(item.checks.empty() ? Verdict::skipped : Verdict::pass, item.verdict);
}

Verdict overall_verdict(const std::vector<CaseResult>& cases, bool advisory) {
  Verdict worst = Verdict::skipped;
  for (const CaseResult& item : cases) worst = worse_of(worst, verdict_for_test(item), advisory);
  return worst;
}

std::string with_device_debug(const std::string& build_type) {
  return is_debug_build(build_type) ? build_type : build_type + " -G";
}

bool is_debug_build(const std::string& build_type) {
  return equal_ignoring_case(build_type, "Debug") || ends_with(build_type, " -G");
}

std::string build_type_conflict(const Facts& recorded, const std::string& build_type) {
  const std::string old = fact(recorded, "build_type");
  if (old.empty() || build_type.empty() || equal_ignoring_case(old, build_type)) return "";
  return fmt::format("the baseline comes from build type {}, and this is {}", old, build_type);
}

}  // namespace perfband
