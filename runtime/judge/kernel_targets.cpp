#include "judge/kernel_targets.hpp"

#include <algorithm>
#include <iterator>

#include "model/vendor.hpp"

namespace perfband {

KernelTargets::KernelTargets(const std::set<std::string>& case_names) {
  for (const std::string& name : case_names) {
    const auto parts = split_case_name(name);
    if (!parts) continue;
    by_kernel_[parts->kernel].push_back(parts->architecture);
    cards_.insert(parts->architecture.vendor->cards(parts->architecture));
  }
}

std::optional<std::string> KernelTargets::run_in_place_of(const std::string& name) const {
  const auto parts = split_case_name(name);
  if (!parts || by_kernel_.count(parts->kernel) == 0) return std::nullopt;
  const Architecture& card = parts->architecture;
  const Architecture* best = nullptr;
  std::optional<std::uint64_t> highest;
  for (const Architecture& each : by_kernel_.at(parts->kernel)) {
    if (each.vendor != card.vendor) continue;
    if (const auto preference = card.vendor->preference(card, each); preference > highest) {
      highest = preference;
      best = &each;
    }
  }
  if (best == nullptr) return std::nullopt;
  return KernelOnArchitecture{parts->kernel, *best}.case_name();
}

bool KernelTargets::lacks_architecture_of(const std::string& name) const {
  const auto parts = split_case_name(name);
  return parts && (by_kernel_.count(parts->kernel) != 0 ||
                   cards_.count(parts->architecture.vendor->cards(parts->architecture)) == 0);
}

std::map<std::string, Predecessors> predecessors_of(const std::vector<std::string>& appeared,
                                                    const std::set<std::string>& before,
                                                    const std::set<std::string>& now) {
  if (appeared.empty()) return {};
  std::vector<std::string> gone;
  std::set_difference(before.begin(), before.end(), now.begin(), now.end(),
                      std::back_inserter(gone));
  auto found = match_retuned(gone, appeared);
  const KernelTargets earlier(before);
  const KernelTargets present(now);
  for (const std::string& name : appeared) {
    const auto ran = earlier.run_in_place_of(name);
    if (!ran || present.run_in_place_of(name) != name) continue;
    auto& [replaced, rivals] = found[name];
    if (replaced != *ran && std::count(rivals.begin(), rivals.end(), *ran) == 0)
      rivals.push_back(*ran);
  }
  return found;
}

}  // namespace perfband
