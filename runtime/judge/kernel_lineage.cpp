#include "judge/kernel_lineage.hpp"

#include <utility>

#include "judge/kernel_targets.hpp"

namespace perfband {

KernelLineage::KernelLineage(std::map<std::string, Expectation> earlier,
                             const std::vector<std::string>& gated, const KernelFigures& present)
    : earlier_(std::move(earlier)) {
  KernelFigures before;
  for (const auto& entry : earlier_) {
    before.emplace_hint(before.end(), entry.first, &entry.second.metrics);
    if (present.count(entry.first) == 0) removed_.insert(entry.first);
  }
  std::vector<std::string> appeared;
  for (const std::string& name : gated) {
    if (earlier_.count(name) == 0) appeared.push_back(name);
  }
  retuned_ = predecessors_of(appeared, before, present);
  for (const auto& entry : retuned_) removed_.erase(entry.second.replaced);
}

std::vector<Forerunner> KernelLineage::forerunners_of(const std::string& name) const {
  std::vector<Forerunner> found;
  const auto add = [&](const std::string& old, Forerunner::Role role) {
    const auto entry = earlier_.find(old);
    if (entry != earlier_.end()) found.push_back({old, role, &entry->second});
  };
  add(name, Forerunner::Role::same);
  if (const auto match = retuned_.find(name); match != retuned_.end()) {
    add(match->second.replaced, Forerunner::Role::replaced);
    for (const std::string& rival : match->second.rivals) add(rival, Forerunner::Role::rival);
  }
  return found;
}

}  // namespace perfband
