#include "judge/kernel_targets.hpp"

#include <algorithm>

#include "model/kernel_name.hpp"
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

std::set<std::string> names_among(const KernelFigures& figures) {
  std::set<std::string> names;
  for (const auto& entry : figures) names.insert(names.end(), entry.first);
  return names;
}

bool is_of_harness(const std::string& name) {
  const auto parts = split_case_name(name);
  return parts && is_harness_kernel(parts->kernel);
}

std::map<std::string, Predecessors> predecessors_of(const std::vector<std::string>& appeared,
                                                    const KernelFigures& before,
                                                    const KernelFigures& now) {
  if (appeared.empty()) return {};
  KernelFigures gone;
  KernelFigures come;
  for (const auto& entry : before) {
    if (now.count(entry.first) == 0) gone.insert(gone.end(), entry);
  }
  for (const std::string& name : appeared) come.emplace(name, now.at(name));
  auto found = match_retuned(gone, come);
  const KernelTargets earlier(names_among(before));
  const KernelTargets present(names_among(now));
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
