#include "judge/basis.hpp"

#include <algorithm>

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

bool counts_for(const KeptCase& kept, const Expectation& committed) {
  return same_figures(kept.entry, committed) ||
         std::any_of(kept.successors.begin(), kept.successors.end(),
                     [&](const Expectation& later) { return same_figures(later, committed); });
}

}  // namespace

Renames renames_since(const KeptReference& partner, const Baseline& now) {
  std::vector<std::string> gone;
  for (const auto& entry : partner.cases) {
    if (now.cases.count(entry.first) == 0) gone.push_back(entry.first);
  }
  Renames renames;
  for (const auto& entry : now.cases) {
    if (partner.cases.count(entry.first) != 0) continue;
    const auto old = std::find_if(gone.begin(), gone.end(), [&](const std::string& name) {
      return counts_for(partner.cases.at(name), entry.second.expected);
    });
    if (old == gone.end()) continue;
    renames[*old] = entry.first;
    gone.erase(old);
  }
  return renames;
}

Renames reversed(const Renames& renames) {
  Renames back;
  for (const auto& [before, now] : renames) back[now] = before;
  return back;
}

std::optional<Expectation> committed_figures(const Situation& situation, const std::string& name) {
  if (situation.purpose == Purpose::record_anew) return std::nullopt;
  return entry_in(situation.baseline, situation.policy, name);
}

const KeptCase* kept_case(const Situation& situation, const KeptReference& reference,
                          const std::string& name) {
  const auto committed = committed_figures(situation, name);
  const auto kept = reference.cases.find(name);
  const bool counts =
      committed && kept != reference.cases.end() && counts_for(kept->second, *committed);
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
