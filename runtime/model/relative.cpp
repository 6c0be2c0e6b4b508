#include "model/relative.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string_view>

#include "base/text.hpp"

namespace perfband {
namespace {

bool starts_with_family(const std::string& name, const std::string& family) {
  return name == family || starts_with(name, family + "/");
}

// A family such as "gemm/cublas" replaces as many parts of the name as it has.
std::string with_family(const std::string& name, const std::string& family) {
  std::size_t end = name.find('/');
  for (auto parts = std::count(family.begin(), family.end(), '/');
       parts > 0 && end != std::string::npos; --parts) {
    end = name.find('/', end + 1);
  }
  return end == std::string::npos ? family : family + name.substr(end);
}

struct NamePart {
  std::string_view before, text, after;
};

// Each function name, template argument, part between slashes and value of an axis.
std::vector<NamePart> parts_of_name(std::string_view name) {
  const auto is_among = [&](std::size_t at, std::string_view letters) {
    return letters.find(name[at]) != std::string_view::npos;
  };
  std::vector<NamePart> parts;
  for (std::size_t start = 0; start < name.size(); ++start) {
    if (is_among(start, " :") || (start > 0 && !is_among(start - 1, "</,:= "))) continue;
    int depth = 0;
    for (std::size_t end = start;; ++end) {
      const bool is_last = end == name.size() || (depth == 0 && is_among(end, ",/>"));
      if (end > start && (is_last || (depth == 0 && is_among(end, "< ")))) {
        parts.push_back({name.substr(0, start), name.substr(start, end - start), name.substr(end)});
      }
      if (is_last) break;
      if (name[end] == '<') ++depth;
      if (name[end] == '>') --depth;
    }
  }
  return parts;
}

}  // namespace

References::References(std::string relative_to, const std::vector<std::string>& names)
    : relative_to_(std::move(relative_to)) {
  const auto starts_so = [&](const auto& name) { return starts_with_family(name, relative_to_); };
  if (empty() || std::any_of(names.begin(), names.end(), starts_so)) return;
  for (const std::string& name : names) {
    for (const NamePart& part : parts_of_name(name)) {
      if (part.text != relative_to_) continue;
      by_surroundings_[{std::string(part.before), std::string(part.after)}] = name;
    }
  }
}

bool References::includes(const std::string& name) const {
  if (by_surroundings_.empty()) return !empty() && starts_with_family(name, relative_to_);
  const std::vector<NamePart> parts = parts_of_name(name);
  return std::any_of(parts.begin(), parts.end(),
                     [&](const NamePart& part) { return part.text == relative_to_; });
}

std::vector<std::string> References::all_fitting(const std::string& name) const {
  if (empty()) return {};
  if (by_surroundings_.empty()) return {with_family(name, relative_to_)};
  std::set<std::string> fitting;
  for (const NamePart& part : parts_of_name(name)) {
    const auto found = by_surroundings_.find({std::string(part.before), std::string(part.after)});
    if (found != by_surroundings_.end()) fitting.insert(found->second);
  }
  return {fitting.begin(), fitting.end()};
}

std::string References::of(const std::string& name) const {
  const std::vector<std::string> fitting = all_fitting(name);
  return fitting.size() == 1 ? fitting[0] : "";
}

Case References::divide(Case measured, const Case* reference) const {
  if (measured.status != Status::ok) return measured;
  const std::vector<std::string> fitting = all_fitting(measured.name);
  if (fitting.empty()) {
    return failed_case(measured.name,
                       fmt::format("no case differs from it just by '{}'; add one, or check FILTER",
                                   relative_to_));
  }
  if (fitting.size() > 1) {
    return failed_case(measured.name,
                       fmt::format("its denominator could be '{}'; keep one with FILTER",
                                   join(fitting, "' or '")));
  }
  const auto refuse = [&](const std::string& problem) {
    return failed_case(measured.name, fmt::format("its denominator '{}' {}", fitting[0], problem));
  };
  if (reference == nullptr) return refuse("is not in the program; check RELATIVE_TO and FILTER");
  if (reference->status != Status::ok) return refuse("gave no figure: " + reference->message);
  if (reference->unit != measured.unit) return refuse("has another unit");
  if (!(reference->median > 0) || !(measured.median > 0)) return refuse("or the case measured 0");
  measured.last_digit /= *reference->median;
  measured.median = *measured.median / *reference->median;
  for (double& sample : measured.samples) sample /= *reference->median;
  measured.unit = "x";
  measured.is_ratio = true;
  measured.clock_hz.reset();
  if (measured.disturbance.empty()) measured.disturbance = reference->disturbance;
  measured.card.processes = std::max(measured.card.processes, reference->card.processes);
  measured.notes.insert(measured.notes.begin(), "relative to " + fitting[0]);
  return measured;
}

}  // namespace perfband
