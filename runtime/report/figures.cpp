#include "report/figures.hpp"

#include <fmt/format.h>

#include <cmath>
#include <functional>
#include <map>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "model/architecture.hpp"
#include "model/kernel_name.hpp"

namespace perfband {

CheckFigures figures_of(const Check& check, Pairing pairing) {
  const auto figure = [&](const std::optional<double>& value) -> std::string {
    if (!value) return "-";
    return check.unit == "x" ? format_number(*value) + "x" : format_quantity(*value, check.unit);
  };
  const auto change = change_of(check);
  CheckFigures figures{figure(check.baseline), figure(check.measured),
                       change ? format_change(*change) : "-", "",
                       format_percent(check.band.tolerance)};
  figures.before = figures.baseline;
  if (check.partner) figures.partner = figure(check.partner);
  if (check.scaled) figures.before = figures.partner;
  // That is only the base's figure again, with any allowance.
  if (check.scaled && pairing == Pairing::paired) figures.baseline.clear();
  if (check.interval) {
    const auto end = [&](double value) {
      return change ? format_change(*relative_change(*check.baseline, value)) : figure(value);
    };
    figures.interval = end(check.interval->low) + " to " + end(check.interval->high);
  }
  if (check.band.floor > 0) {
    figures.band += " or " + (check.unit == "s" ? format_duration_setting(check.band.floor)
                                                : format_number(check.band.floor));
  }
  if (check.band.better == Better::higher) figures.band += ", higher is better";
  return figures;
}

bool figures_give_change(const Check& check) {
  const auto change = change_of(check);
  if (!check.scaled || !check.partner || !check.measured || !change) return true;
  const auto plain = relative_change(*check.partner, *check.measured);
  constexpr double rounding = 0.001;
  return plain && std::abs(*plain - *change) <= check.band.tolerance / 2 + rounding;
}

std::string tally(const std::vector<CaseResult>& cases) {
  std::map<Verdict, int, std::greater<>> counts;
  for (const CaseResult& item : cases) ++counts[item.verdict];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return join(parts, ", ");
}

std::string shown_name(const CaseResult& item) {
  if (item.replaces.empty() || without_hint(item.replaces) == without_hint(item.name))
    return item.name;
  const auto was = split_case_name(item.replaces);
  const auto is = split_case_name(item.name);
  const bool shares_architecture = was && is && was->architecture.name() == is->architecture.name();
  return (shares_architecture ? was->kernel : item.replaces) + " -> " + item.name;
}

}  // namespace perfband
