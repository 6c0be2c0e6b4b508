#include "model/verdict.hpp"

#include <array>

namespace perfband {
namespace {

constexpr std::array<std::string_view, 9> verdict_names{
    "skipped", "pass", "improved", "drifted", "new", "missing", "unsteady", "regressed", "error"};

}  // namespace

std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

std::optional<Verdict> verdict_named(std::string_view name) {
  for (std::size_t index = 0; index < verdict_names.size(); ++index) {
    if (verdict_names[index] == name) return static_cast<Verdict>(index);
  }
  return std::nullopt;
}

bool fails(Verdict verdict, bool advisory) {
  if (verdict == Verdict::regressed || verdict == Verdict::unsteady) return !advisory;
  return verdict >= Verdict::new_case;
}

Verdict worse_of(Verdict left, Verdict right, bool advisory) {
  return std::pair(fails(left, advisory), left) < std::pair(fails(right, advisory), right) ? right
                                                                                           : left;
}

std::optional<double> change_of(const Check& check) {
  if (!check.baseline || !check.measured) return std::nullopt;
  return relative_change(*check.baseline, *check.measured);
}

}  // namespace perfband
