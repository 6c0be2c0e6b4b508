#include "run/comparison.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/directions.hpp"
#include "model/samples.hpp"
#include "report/reasons.hpp"

namespace perfband {
namespace {

// Throws, or else returns a note where the user has allowed the difference.
std::string check_same_source(const ResultFile& old_file, const ResultFile& new_file,
                              bool allow_different_gpus) {
  if (old_file.format != new_file.format) {
    throw Error("{} is in the format {}, but {} is in {}; compare results of one program",
                old_file.name, old_file.format, new_file.name, new_file.format);
  }
  const std::string before = fact(old_file.measurement.context, "device");
  const std::string after = fact(new_file.measurement.context, "device");
  if (before == after || before.empty() || after.empty()) return "";
  std::string difference = fmt::format("{} was measured on {}, but {} on {}", old_file.name, before,
                                       new_file.name, after);
  if (allow_different_gpus) return difference;
  throw Error("{}; to compare them anyway, add --allow-different-gpus", difference);
}

std::optional<double> mean_time(const Case& item) {
  if (fact(item.method, "statistic") == "mean") return item.median;
  for (const char* tag : {"nv/cold/time/gpu/mean", "nv/cpu_only/time/cpu/mean"}) {
    if (const auto found = item.metrics.find(tag); found != item.metrics.end())
      return found->second;
  }
  if (item.samples.size() < 2) return std::nullopt;
  return std::accumulate(item.samples.begin(), item.samples.end(), 0.0) /
         static_cast<double>(item.samples.size());
}

// One file may have samples where the other has only a summary. Both can still give like figures.
void use_common_statistic(Case& before, Case& after) {
  const std::string first = fact(before.method, "statistic");
  const std::string second = fact(after.method, "statistic");
  if (first == second || contains(first, "threads") || contains(second, "threads")) return;
  if (first == "mean" || second == "mean") {
    const auto means = std::pair{mean_time(before), mean_time(after)};
    if (!means.first || !means.second) return;
    std::tie(before.median, after.median) = means;
    before.samples = after.samples = {};
    after.notes.emplace_back("one file has only the mean, so means are compared");
  }
  after.method["statistic"] = first;
}

std::string why_unmeasured(const Case& item) {
  return (item.status == Status::error ? "failed" : "skipped") +
         (item.message.empty() ? "" : ": " + item.message);
}

CaseResult one_sided(const Case* before, const Case* after, const Policy& policy) {
  CaseResult result = worded(judge_between_files(before, after, policy), Against::file);
  if (after != nullptr && after->status != Status::ok) {
    result.notes.push_back({reason::Said::code, why_unmeasured(*after)});
  } else if (before != nullptr && before->status != Status::ok) {
    result.notes.push_back({reason::Said::code, "in the old file, " + why_unmeasured(*before)});
  }
  return result;
}

bool shows_noise(const Case& item) { return item.samples.size() > 1; }

CaseResult two_sided(Case before, Case after, const Policy& policy) {
  use_common_statistic(before, after);
  // A file from before its program stated directions.
  if (!before.better) before.better = after.better;
  for (const auto& note : before.notes) {
    if (std::count(after.notes.begin(), after.notes.end(), note) > 0) continue;
    after.notes.push_back("in the old file, " + note);
  }
  if (before.median == 0.0)
    after.notes.emplace_back("the old value is 0, so no ratio can be given");
  if (after.disturbance.empty() && !before.disturbance.empty()) {
    after.disturbance = "in the old file, " + before.disturbance;
  }
  if (policy.metrics.count("mean") + policy.metrics.count("p95") != 0) {
    add_sample_statistics(before);
    add_sample_statistics(after);
  }
  return worded(judge_between_files(&before, &after, policy), Against::file);
}

std::string machine_difference(const ResultFile& old_file, const ResultFile& new_file) {
  const std::string before = fact(old_file.measurement.context, "machine");
  const std::string after = fact(new_file.measurement.context, "machine");
  if (before == after || before.empty() || after.empty()) return "";
  return fmt::format(
      "the files come from different machines, which can be all of the change: {} "
      "from {}, and {} from {}",
      old_file.name, before, new_file.name, after);
}

}  // namespace

Comparison compare_results(const ResultFile& old_file, const ResultFile& new_file,
                           ComparisonOptions options) {
  if (new_file.format == "trace") options.policy = with_trace_defaults(options.policy);
  Comparison comparison;
  const std::string difference =
      check_same_source(old_file, new_file, options.allow_different_gpus);
  const std::string remark =
      difference.empty() ? machine_difference(old_file, new_file) : difference;
  if (!remark.empty()) comparison.notes.push_back(remark);
  if (!options.states_direction) {
    refuse_rates(new_file.measurement, "--higher-is-better or --lower-is-better");
  }
  const std::string warning = shared_direction_warning(new_file.measurement, options.policy.better);
  if (!warning.empty()) comparison.notes.push_back(warning);
  const std::vector<Case>& old_cases = old_file.measurement.cases;
  const std::vector<Case>& new_cases = new_file.measurement.cases;

  std::unordered_map<std::string_view, const Case*> unmatched;
  for (const Case& item : old_cases) unmatched.emplace(item.name, &item);
  std::size_t of_unknown_noise = 0;
  comparison.cases.reserve(new_cases.size());
  for (const Case& after : new_cases) {
    const auto match = unmatched.extract(after.name);
    const Case* before = match ? match.mapped() : nullptr;
    if (before == nullptr || before->status != Status::ok || after.status != Status::ok) {
      comparison.cases.push_back(one_sided(before, &after, options.policy));
      continue;
    }
    Case old_case = *before;
    // Another GPU's clock says nothing about this one's.
    if (!difference.empty()) old_case.clock_hz.reset();
    comparison.cases.push_back(two_sided(std::move(old_case), after, options.policy));
    if (!shows_noise(*before) || !shows_noise(after)) ++of_unknown_noise;
  }
  for (const Case& before : old_cases) {
    if (unmatched.count(before.name) == 0) continue;
    comparison.cases.push_back(one_sided(&before, nullptr, options.policy));
  }

  if (of_unknown_noise > 0) {
    comparison.notes.push_back(
        fmt::format("the noise is unknown for {} with one sample or summary on a side, so the band "
                    "alone decides",
                    count_of(of_unknown_noise, "case")));
  }
  return comparison;
}

}  // namespace perfband
