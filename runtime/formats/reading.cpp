#include "formats/reading.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

#include "base/quantity.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"

#if __FINITE_MATH_ONLY__
#error "perfband must see values that are not finite; build it without -ffast-math or -Ofast"
#endif

namespace perfband {
namespace {

Quantity in_base_unit(double value, std::string_view unit) {
  if (const auto seconds = seconds_per(unit)) return {value * *seconds, "s"};
  const auto slash = unit.find('/');
  if (slash == std::string_view::npos) return {value, std::string(unit)};
  const std::string_view above = trim(unit.substr(0, slash));
  const std::string_view below = trim(unit.substr(slash + 1));
  if (const auto seconds = seconds_per(above); seconds && (below == "iter" || below == "op")) {
    return {value * *seconds, "s"};
  }
  if (const auto seconds = seconds_per(below)) return {value / *seconds, std::string(above) + "/s"};
  return {value, std::string(unit)};
}

[[noreturn]] void fail_at(const Place& place, const std::string& problem) {
  if (const Node* node = std::get_if<Node>(&place)) node->fail(problem);
  throw Error("{}: {}", std::get<std::string>(place), problem);
}

}  // namespace

bool is_time(double seconds) { return std::isfinite(seconds) && seconds >= 0; }

double median_or_nan(std::vector<double> values) {
  const auto finite = [](double value) { return std::isfinite(value); };
  if (values.empty() || !std::all_of(values.begin(), values.end(), finite)) return NAN;
  return median(std::move(values));
}

void set_times(Case& result, std::vector<double> seconds) {
  if (seconds.empty() || !std::all_of(seconds.begin(), seconds.end(), is_time)) {
    result.status = Status::error;
    result.message = unusable_time;
    return;
  }
  result.method["statistic"] = "median";
  result.median = median(seconds);
  result.sample_count = seconds.size();
  result.samples = std::move(seconds);
}

void set_reported_time(Case& result, double seconds, const char* statistic) {
  set_times(result, {seconds});
  result.samples.clear();
  result.method["statistic"] = statistic;
}

Case case_of_value(std::string name, double value, std::string_view unit) {
  Case result;
  result.name = std::move(name);
  const Quantity figure = in_base_unit(value, trim(unit));
  result.unit = figure.unit;
  if (std::isfinite(figure.value) && (figure.unit != "s" || is_time(figure.value))) {
    result.median = figure.value;
    result.samples = {figure.value};
    result.sample_count = 1;
  } else {
    result.status = Status::error;
    result.message = figure.unit == "s" ? unusable_time : "its value is absent or not finite";
  }
  return result;
}

Better parse_direction(std::string_view word, const std::string& unit) {
  if (equal_ignoring_case(trim(word), "lower")) return Better::lower;
  if (!equal_ignoring_case(trim(word), "higher")) {
    throw Error("'{}' is no direction; write lower or higher", word);
  }
  if (unit == "s") throw Error("a time is always better when lower; remove 'higher'");
  return Better::higher;
}

std::vector<double> numbers_at(const Node& holder, const std::string& key) {
  std::vector<double> numbers;
  for (const Node& item : holder.items_at(key)) {
    numbers.push_back(item.json().is_null() ? NAN : item.number());
  }
  return numbers;
}

std::string loose_text(const Json& holder, const char* key) {
  const auto found = holder.find(key);
  return found != holder.end() && found->is_string() ? found->get<std::string>() : "";
}

double loose_number(const Json& holder, const char* key) {
  const auto found = holder.find(key);
  return found != holder.end() && found->is_number() ? found->get<double>() : 0;
}

void set_fact(Facts& facts, const std::string& key, std::vector<std::string> parts) {
  parts.erase(std::remove(parts.begin(), parts.end(), ""), parts.end());
  if (!parts.empty()) facts[key] = join(parts, ", ");
}

double last_digit_of(double number) {
  double digit = 1;
  while (digit > 1e-12 && !same_number(std::round(number / digit) * digit, number)) digit /= 10;
  return digit;
}

void mark_cpu_run(Measurement& measurement, const std::string& sign) {
  measurement.context["device"] = cpu_device;
  for (Case& item : measurement.cases) item.cpu_sign = sign;
}

bool names_cpu(std::string_view device) {
  const std::string_view name = trim(device);
  return equal_ignoring_case(name.substr(0, name.find_first_of(" :(-_0123456789")), "cpu");
}

std::string placement_of(const std::string& device) {
  return trim(device).empty() ? "" : names_cpu(device) ? "on the CPU" : "on a device";
}

void name_devices(Measurement& measurement, const std::set<std::string>& names) {
  std::vector<std::string> cards;
  std::size_t processors = 0;
  std::size_t others = 0;
  for (const std::string& text : names) {
    const std::string_view name = trim(text);
    const auto is = [&](const char* word) {
      return equal_ignoring_case(name.substr(0, name.find_last_not_of(":0123456789") + 1), word);
    };
    const auto kinds = {"", "gpu", "cuda", "hip", "rocm", "xpu", "mps", "vulkan", "sycl"};
    if (!name.empty()) ++(names_cpu(name) ? processors : others);
    if (!names_cpu(name) && std::none_of(kinds.begin(), kinds.end(), is)) cards.emplace_back(name);
  }
  set_fact(measurement.context, "device", cards);
  // Beside cases on a card, those on the CPU are meant.
  if (processors > 0 && others == 0) mark_cpu_run(measurement, "its results say so");
}

std::string scalar_text(const Node& node) {
  return node.json().is_string() ? node.text() : to_text(node.json());
}

void refuse_duplicate(const Place& place, const std::string& name) {
  fail_at(place,
          fmt::format("duplicate name: two cases are called '{}'; rename one of them", name));
}

void number_repeats(std::vector<ReadCase>& cases, std::size_t first) {
  std::unordered_map<std::string, int> uses;
  for (std::size_t index = first; index < cases.size(); ++index) {
    ReadCase& item = cases[index];
    const int use = ++uses[item.result.name + "\n" + item.longer_name];
    if (use == 1) continue;
    item.result.name += fmt::format(" #{}", use);
    if (!item.longer_name.empty()) item.longer_name += fmt::format(" #{}", use);
  }
}

std::vector<Case> uniquely_named(std::vector<ReadCase> cases) {
  std::unordered_map<std::string, int> uses;
  for (const ReadCase& item : cases) ++uses[item.result.name];
  std::unordered_set<std::string> taken;
  std::vector<Case> named;
  named.reserve(cases.size());
  for (ReadCase& item : cases) {
    const std::string name = item.result.name;
    if (trim(name).empty()) fail_at(item.place, "has an empty name; give the case one");
    if (uses[name] > 1 && !item.longer_name.empty()) item.result.name = item.longer_name;
    if (!taken.insert(item.result.name).second) refuse_duplicate(item.place, name);
    named.push_back(std::move(item.result));
  }
  return named;
}

}  // namespace perfband
