#include "judge/basis.hpp"

#include "judge/rule.hpp"

namespace perfband {
namespace {

std::optional<Expectation> entry_in(const std::optional<Baseline>& baseline, const Policy& policy,
                                    const std::string& name) {
  // Ratios to another family are other figures.
  if (!baseline || baseline->policy.reference != policy.reference) return std::nullopt;
  const auto found = baseline->cases.find(name);
  return found == baseline->cases.end() ? std::nullopt : std::optional(found->second.expected);
}

StoppingRule rule_alone(const Case& first, TestKind kind) {
  if (first.is_ratio) return StoppingRule::paired;
  return kind == TestKind::host && first.unit == "s" ? StoppingRule::quiet : StoppingRule::steady;
}

}  // namespace

std::optional<Expectation> committed_figures(const Situation& situation, const std::string& name) {
  if (situation.purpose == Purpose::record_anew) return std::nullopt;
  return entry_in(situation.baseline, situation.policy, name);
}

const KeptCase* kept_case(const Situation& situation, const KeptReference& reference,
                          const std::string& name) {
  const auto committed = committed_figures(situation, name);
  const auto kept = reference.cases.find(name);
  const bool counts =
      committed && kept != reference.cases.end() && same_figures(kept->second.entry, *committed);
  return counts ? &kept->second : nullptr;
}

CaseBasis basis_of(const Situation& situation, const Case& first, std::size_t suite_size) {
  CaseBasis basis;
  basis.committed = committed_figures(situation, first.name);
  basis.against = basis.committed ? Against::baseline : Against::nothing;
  basis.policy = policy_in_force(situation, first);
  basis.alone = rule_alone(first, situation.kind);
  basis.suite_size = suite_size;

  if (const auto* base = std::get_if<BaseBuild>(&situation.partner)) {
    basis.against = Against::base;
    basis.partner_committed = entry_in(base->baseline, situation.policy, first.name);
  } else if (const auto* reference = std::get_if<KeptReference>(&situation.partner)) {
    if (const KeptCase* kept = kept_case(situation, *reference, first.name)) {
      basis.against = Against::reference;
      basis.partner_committed = kept->standing;
      basis.partner_is_proven = kept->is_proven;
    }
  }
  return basis;
}

}  // namespace perfband
