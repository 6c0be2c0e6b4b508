#include "model/retuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <set>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "model/kernel_metric.hpp"
#include "model/kernel_name.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

struct TemplateArgument {
  std::size_t shape = 0;       ///< A hash of the text without its numbers.
  std::vector<double> scales;  ///< The numbers' logarithms, since tiles are tuned by factors.
  bool is_value = false;
};

struct Instantiation {
  const std::string* name;
  // Apart, so that a new or moved argument does not set each type against a number.
  std::vector<TemplateArgument> types;
  std::vector<TemplateArgument> values;
  std::vector<double> figures;

  [[nodiscard]] std::size_t arguments() const { return types.size() + values.size(); }
};

struct InstantiationChange {
  std::vector<Instantiation> gone;
  std::vector<Instantiation> appeared;
};

// What follows the arguments, such as an overload's parameters, counts as more of them.
std::vector<TemplateArgument> template_arguments(std::string_view text) {
  std::vector<TemplateArgument> arguments(1);
  std::string shape;
  int depth = 0;
  const auto end_argument = [&] {
    const std::string_view word = trim(shape);
    arguments.back().shape = std::hash<std::string_view>()(word);
    arguments.back().is_value = word.find_first_of("0-(") == 0 || word == "true" || word == "false";
    if (word.empty()) arguments.pop_back();
    shape.clear();
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto is = [&](int (*kind)(int), std::size_t place) {
      return place < text.size() && kind(static_cast<unsigned char>(text[place])) != 0;
    };
    const char letter = text[at];
    if (is(std::isdigit, at) && (at == 0 || !(is(std::isalnum, at - 1) || text[at - 1] == '_'))) {
      double number = letter - '0';
      while (is(std::isdigit, at + 1)) number = std::min(1e30, 10 * number + (text[++at] - '0'));
      arguments.back().scales.push_back(std::log2(std::max(number, 0.5)));
      shape += '0';
      continue;
    }
    if (letter == '<' || letter == '(') ++depth;
    if (letter == '>' || letter == ')') --depth;
    if (depth < 0 || (depth == 0 && letter == ',')) {
      end_argument();
      arguments.emplace_back();
      depth = 0;
    } else {
      shape += letter;
    }
  }
  end_argument();
  return arguments;
}

// Another type weighs more than any count of other numbers, and that more than how far they moved.
struct ArgumentDistance {
  double differences = 0;
  double movement = 0;

  [[nodiscard]] double cost() const { return 1e4 * differences + movement; }
  /// Less than twice as far. The movements are squares.
  [[nodiscard]] bool rivals(const ArgumentDistance& best) const {
    if (differences != best.differences) return differences < best.differences;
    return movement == 0 || movement < 4 * best.movement;
  }
};

constexpr double other_type = 1000;

bool has_one_shape(const TemplateArgument& one, const TemplateArgument& other) {
  return one.shape == other.shape && one.scales.size() == other.scales.size();
}

// In order. The longer list skips the arguments that the other lacks, as early as they show.
void add_distance(const std::vector<TemplateArgument>& left,
                  const std::vector<TemplateArgument>& right, ArgumentDistance& distance) {
  const auto& fewer = left.size() < right.size() ? left : right;
  const auto& more = left.size() < right.size() ? right : left;
  const std::size_t extra = more.size() - fewer.size();
  distance.differences += other_type * static_cast<double>(extra);
  for (std::size_t index = 0, skipped = 0; index < fewer.size(); ++index) {
    const TemplateArgument& one = fewer[index];
    while (skipped < extra && !has_one_shape(one, more[index + skipped])) ++skipped;
    const TemplateArgument& other = more[index + skipped];
    if (!has_one_shape(one, other)) {
      distance.differences += other_type;
      continue;
    }
    for (std::size_t number = 0; number < one.scales.size(); ++number) {
      const double step = one.scales[number] - other.scales[number];
      distance.differences += step != 0 ? 1 : 0;
      distance.movement += step * step;
    }
  }
}

ArgumentDistance distance_between(const Instantiation& left, const Instantiation& right) {
  ArgumentDistance distance;
  add_distance(left.types, right.types, distance);
  add_distance(left.values, right.values, distance);
  return distance;
}

// Where a new argument splits one kernel into several, the one most like it has taken its place.
double cost_of_match(const Instantiation& appeared, const Instantiation& gone) {
  double cost = distance_between(appeared, gone).cost();
  if (appeared.arguments() == gone.arguments()) return cost;
  for (std::size_t index = 0; index < gone.figures.size(); ++index) {
    const double was = gone.figures[index];
    const double is = appeared.figures[index];
    if (was >= 0 && is >= 0 && was != is) cost += 1e-3 * std::abs(is - was) / (is + was);
  }
  return cost;
}

// For each that appeared, the place of the one that it replaces; a place past the end for none.
std::vector<std::size_t> closest_assignment(const InstantiationChange& change) {
  const auto cost = [&](std::size_t appeared, std::size_t gone) {
    return appeared < change.appeared.size() && gone < change.gone.size()
               ? cost_of_match(change.appeared[appeared], change.gone[gone])
               : 0;
  };
  std::vector<std::size_t> places(std::max(change.gone.size(), change.appeared.size()));
  std::vector<double> costs(places.size());
  for (std::size_t index = 0; index < places.size(); ++index) {
    places[index] = index;
    costs[index] = cost(index, index);
  }
  // Pairs swap partners while that helps. Stopping early hides nothing: a closer one is a rival.
  constexpr int most_passes = 8;
  bool swapped = true;
  for (int pass = 0; swapped && pass < most_passes; ++pass) {
    swapped = false;
    for (std::size_t one = 0; one < change.appeared.size(); ++one) {
      for (std::size_t other = one + 1; other < places.size(); ++other) {
        const double first = cost(one, places[other]);
        const double second = cost(other, places[one]);
        if (first + second > costs[one] + costs[other] - 1e-6) continue;
        std::swap(places[one], places[other]);
        costs[one] = first;
        costs[other] = second;
        swapped = true;
      }
    }
  }
  return places;
}

void match_instantiations(const InstantiationChange& change,
                          std::map<std::string, Predecessors>& matches) {
  const auto& [gone, appeared] = change;
  const std::vector<std::size_t> places = closest_assignment(change);
  std::vector<ArgumentDistance> to_successor(gone.size());
  std::vector<bool> has_successor(gone.size());
  for (std::size_t index = 0; index < appeared.size(); ++index) {
    if (places[index] >= gone.size()) continue;
    has_successor[places[index]] = true;
    to_successor[places[index]] = distance_between(appeared[index], gone[places[index]]);
  }
  for (std::size_t index = 0; index < appeared.size(); ++index) {
    const bool replaces = places[index] < gone.size();
    Predecessors found;
    for (std::size_t old = 0; old < gone.size(); ++old) {
      const ArgumentDistance& best = to_successor[replaces ? places[index] : old];
      if (old == places[index]) {
        found.replaced = *gone[old].name;
        continue;
      }
      // Of the kernels into which one has split, only its successor answers to it.
      const bool has_split =
          has_successor[old] && appeared[index].arguments() > gone[old].arguments();
      if (!has_split && distance_between(appeared[index], gone[old]).rivals(best)) {
        found.rivals.push_back(*gone[old].name);
      }
    }
    if (replaces || !found.rivals.empty()) matches[*appeared[index].name] = std::move(found);
  }
}

// "gelu_kernel" and 3 for "gelu_kernel3" or "gelu_kernel_v3". The 16 of "copy_f16" is no version.
std::pair<std::string, std::string> stem_and_version(const std::string& head) {
  const std::size_t digits = head.find_last_not_of("0123456789") + 1;
  std::string stem = head.substr(0, digits);
  const std::string version = head.substr(digits);
  const bool is_width = version == "8" || version == "16" || version == "32" || version == "64";
  const auto ends_in = [&](const char* ending) { return ends_with(stem, ending); };
  const auto types = {"_f", "_i", "_u", "_s", "bf", "fp", "tf", "int", "float"};
  if (version.empty() || (is_width && std::any_of(types.begin(), types.end(), ends_in)))
    return {head, "0"};
  for (const std::string_view joint : {"_v", "_"}) {
    if (ends_with(stem, joint)) return {stem.substr(0, stem.size() - joint.size()), version};
  }
  return {stem, version};
}

Instantiation instantiation_of(const KernelFigures::value_type& kernel,
                               std::string_view arguments) {
  Instantiation made{&kernel.first, {}, {}, {}};
  for (TemplateArgument& argument : template_arguments(arguments))
    (argument.is_value ? made.values : made.types).push_back(std::move(argument));
  for (const std::string_view metric : kernel_metric::all) {
    const auto found = kernel.second->find(std::string(metric));
    made.figures.push_back(found == kernel.second->end() ? -1 : found->second);
  }
  return made;
}

enum class Kin { one_hash, one_template, one_stem };

// Matches those that are still free, in groups of that kin which serve the same cards.
void match_kin(Kin kin, const KernelFigures& gone, const KernelFigures& appeared,
               std::map<std::string, Predecessors>& matches) {
  std::map<std::pair<std::string, std::string>, InstantiationChange> groups;
  const auto add = [&](const KernelFigures::value_type& entry, auto side) {
    const auto parts = split_case_name(entry.first);
    if (!parts) return;
    // The hash that ends a long name says nothing of how close two are.
    const std::size_t hash = parts->kernel.find(" ~");
    const std::string kernel = parts->kernel.substr(0, hash);
    const std::size_t open = std::min(kernel.find_first_of("<( "), kernel.size());
    if (kin == Kin::one_hash && hash == std::string::npos) return;
    if (kin == Kin::one_template && kernel[open] != '<') return;
    const std::string head = kernel.substr(0, open);
    const auto [stem, version] = stem_and_version(head);
    const std::string family = kin == Kin::one_hash       ? without_hint(parts->kernel)
                               : kin == Kin::one_template ? head
                                                          : stem;
    const Architecture& code = parts->architecture;
    const std::string arguments = fmt::format("for{},{},{}", code.variant, version,
                                              kernel.substr(std::min(open + 1, kernel.size())));
    (groups[{family, code.vendor->cards(code)}].*side)
        .push_back(instantiation_of(entry, arguments));
  };
  std::set<std::string_view> replaced;
  for (const auto& entry : matches) replaced.insert(entry.second.replaced);
  for (const auto& entry : gone) {
    if (replaced.count(entry.first) == 0) add(entry, &InstantiationChange::gone);
  }
  for (const auto& entry : appeared) {
    if (matches.count(entry.first) == 0) add(entry, &InstantiationChange::appeared);
  }
  for (const auto& entry : groups) {
    if (!entry.second.gone.empty()) match_instantiations(entry.second, matches);
  }
}

}  // namespace

std::map<std::string, Predecessors> match_retuned(const KernelFigures& gone,
                                                  const KernelFigures& appeared) {
  std::map<std::string, Predecessors> matches;
  for (const Kin kin : {Kin::one_hash, Kin::one_template, Kin::one_stem})
    match_kin(kin, gone, appeared, matches);
  return matches;
}

}  // namespace perfband
