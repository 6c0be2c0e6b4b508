#include "formats/nvbench_axes.hpp"

#include <cmath>

#include "base/text.hpp"
#include "formats/reading.hpp"

namespace perfband {
namespace {

std::string axis_value_text(const std::string& axis, const Node& entry, bool power_of_two) {
  const auto value = entry.find("value");
  if (!value) {
    // On a power-of-two axis, what was typed is the exponent.
    const std::string typed = entry.text_at("input_string");
    return power_of_two && !typed.empty() ? "2^" + typed : typed;
  }
  const std::string type = entry.text_at("type");
  if (type != "int64" && type != "float64" && !power_of_two) return scalar_text(*value);
  const double number = nvbench_number(entry, fmt::format("axis '{}', field 'value'", axis));
  if (int exponent = 0; power_of_two && std::frexp(number, &exponent) == 0.5) {
    return fmt::format("2^{}", exponent - 1);
  }
  // An integer keeps its text, because a double has too few digits for it.
  return type == "float64" ? fmt::format("{}", number) : scalar_text(*value);
}

std::string_view without_device(std::string_view name) {
  if (!starts_with(name, "Device=")) return name;
  const auto space = name.find(' ');
  return space == std::string_view::npos ? "" : name.substr(space + 1);
}

}  // namespace

std::set<std::string> power_of_two_axes(const Node& benchmark) {
  std::set<std::string> names;
  for (const auto& [name, axis] : nvbench_list(benchmark, "axes")) {
    if (axis.text_at("flags") == "pow2") names.insert(name);
  }
  return names;
}

StateAxes state_axes(const Node& state, std::string_view recorded_name,
                     const std::set<std::string>& powers_of_two) {
  StateAxes axes;
  std::vector<std::string> settings;
  for (const auto& [axis, entry] : nvbench_list(state, "axis_values")) {
    std::string text = axis_value_text(axis, entry, powers_of_two.count(axis) > 0);
    settings.push_back(fmt::format("{}={}", axis, text));
    axes.columns.emplace_back(axis, std::move(text));
  }
  axes.exact_name = join(settings, " ");
  axes.name = without_device(recorded_name);
  if (axes.name.empty()) axes.name = axes.exact_name;
  if (axes.exact_name.empty()) axes.exact_name = axes.name;
  if (axes.columns.empty() && !axes.name.empty()) axes.columns.emplace_back("State", axes.name);
  return axes;
}

}  // namespace perfband
