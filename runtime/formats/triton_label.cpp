#include "formats/triton_label.hpp"

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace perfband {
namespace {

std::optional<std::string> label_of(const std::string& heading) {
  if (!ends_with(heading, ")")) return std::nullopt;
  int depth = 0;
  for (std::size_t at = heading.size() - 1; at > 1; --at) {
    if (heading[at] == ')') ++depth;
    if (heading[at] != '(' || --depth > 0) continue;
    if (heading[at - 1] != ' ') break;
    return heading.substr(at + 1, heading.size() - at - 2);
  }
  return std::nullopt;
}

std::optional<PlotUnit> unit_of_word(const std::string& word) {
  if (seconds_per(word)) return PlotUnit{word, std::nullopt};
  for (const char* prefix : {"", "M", "G", "T", "P"}) {
    for (const char* what : {"FLOP", "OP"}) {
      const std::string amount = std::string(prefix) + what;
      for (const char* end : {"S", "/s", "s/s"}) {
        if (equal_ignoring_case(word, amount + end)) return PlotUnit{amount + "/s", Better::higher};
      }
    }
  }
  if (ends_with(word, "Bps"))
    return PlotUnit{word.substr(0, word.size() - 2) + "/s", Better::higher};
  const std::size_t slash = word.find('/');
  if (slash == std::string::npos || !seconds_per(word.substr(slash + 1))) return std::nullopt;
  return PlotUnit{word, Better::higher};
}

}  // namespace

std::vector<std::string> take_shared_labels(std::vector<std::string>& headings) {
  std::vector<std::string> labels;
  while (const auto label = label_of(headings.at(0))) {
    const auto has_it = [&](const std::string& heading) { return label_of(heading) == label; };
    if (!std::all_of(headings.begin(), headings.end(), has_it)) break;
    for (std::string& heading : headings) heading.resize(heading.size() - label->size() - 3);
    labels.push_back(*label);
  }
  return labels;
}

std::optional<PlotUnit> unit_in_label(const std::string& label) {
  std::string words = label;
  std::replace_if(
      words.begin(), words.end(),
      [](char letter) {
        return contains("()[],:", {&letter, 1});
      },
      ' ');
  std::vector<PlotUnit> units;
  for (const std::string& word : split(words, ' ')) {
    if (auto unit = unit_of_word(word)) units.push_back(*std::move(unit));
  }
  return units.size() == 1 ? std::optional(units[0]) : std::nullopt;
}

}  // namespace perfband
