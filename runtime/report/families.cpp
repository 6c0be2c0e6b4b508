#include "report/families.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/quantity.hpp"
#include "base/text.hpp"

namespace perfband {
namespace {

struct NumberInName {
  std::size_t start;
  std::size_t length;
  double value;
};

struct NumberedCase {
  const CaseResult* item;
  std::vector<NumberInName> numbers;
};

// Google Benchmark writes "/64" and "/n:64"; NVBench writes "N=64" and "N=2^6".
std::vector<NumberInName> numbers_in(std::string_view name) {
  std::vector<NumberInName> numbers;
  for (auto at = name.find_first_of("/:="); at != std::string_view::npos;
       at = name.find_first_of("/:=", at + 1)) {
    const std::string_view rest = name.substr(at + 1);
    const std::string_view word = rest.substr(0, rest.find_first_of("/ "));
    const bool is_power = starts_with(word, "2^");
    const auto number = parse_number(word.substr(is_power ? 2 : 0));
    if (!number) continue;
    const double value = is_power ? std::exp2(*number) : *number;
    if (std::isfinite(value)) numbers.push_back({at + 1, word.size(), value});
  }
  return numbers;
}

std::string with_star(std::string name, const NumberInName& number) {
  return name.replace(number.start, number.length, "*");
}

std::size_t size_axis(const std::vector<NumberedCase>& alike) {
  std::size_t best = 0;
  std::size_t most = 0;
  for (std::size_t axis = 0; axis < alike[0].numbers.size(); ++axis) {
    std::set<double> values;
    for (const NumberedCase& numbered : alike) values.insert(numbered.numbers[axis].value);
    if (values.size() >= most) best = axis;
    most = std::max(most, values.size());
  }
  return best;
}

bool has_main_figure(const CaseResult& item) {
  return !item.checks.empty() && item.checks[0].metric.empty() &&
         (item.checks[0].baseline || item.checks[0].measured);
}

}  // namespace

std::vector<CaseFamily> families_of(const std::vector<CaseResult>& cases) {
  std::map<std::tuple<std::string, std::size_t, std::string>, std::vector<NumberedCase>> groups;
  for (const CaseResult& item : cases) {
    std::vector<NumberInName> numbers = numbers_in(item.name);
    if (numbers.empty() || !has_main_figure(item)) continue;
    std::string pattern = item.name;
    for (auto number = numbers.rbegin(); number != numbers.rend(); ++number) {
      pattern = with_star(std::move(pattern), *number);
    }
    auto& group = groups[{std::move(pattern), numbers.size(), item.checks[0].unit}];
    group.push_back({&item, std::move(numbers)});
  }

  std::vector<CaseFamily> families;
  for (const auto& [key, alike] : groups) {
    const std::size_t axis = size_axis(alike);
    std::map<std::string, CaseFamily> by_name;
    for (const auto& [item, numbers] : alike) {
      const NumberInName& size = numbers[axis];
      CaseFamily& family = by_name[with_star(item->name, size)];
      family.members.push_back({size.value, item->name.substr(size.start, size.length), item});
      family.worst = std::max(family.worst, item->verdict);
    }
    for (auto& [name, family] : by_name) {
      if (family.members.size() < 2) continue;
      family.name = name;
      std::sort(family.members.begin(), family.members.end(),
                [](const auto& left, const auto& right) { return left.size < right.size; });
      families.push_back(std::move(family));
    }
  }
  std::stable_sort(families.begin(), families.end(),
                   [](const auto& left, const auto& right) { return left.worst > right.worst; });
  return families;
}

}  // namespace perfband
