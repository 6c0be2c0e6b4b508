#include <algorithm>
#include <future>

#include "base/name_filter.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/commands/read_options.hpp"
#include "json/document.hpp"
#include "judge/kernels.hpp"
#include "kernels/kernels.hpp"
#include "model/kernel_metric.hpp"
#include "report/figures.hpp"
#include "report/reasons.hpp"
#include "report/terminal.hpp"
#include "report/test_output.hpp"
#include "run/comparison.hpp"

namespace perfband {
namespace {

double compare_setting(const char* option, const std::string& text,
                       double (*parse)(std::string_view)) {
  try {
    return parse(text);
  } catch (const Error& error) {
    throw Error("{}: {}", option, error.what());
  }
}

std::pair<std::string, MetricRule> compare_metric(const std::string& text) {
  const auto colon = text.rfind(':');
  const std::string_view direction = trim(std::string_view(text).substr(colon + 1));
  if (colon == std::string::npos || colon == 0 || (direction != "lower" && direction != "higher")) {
    throw Error("--metric: '{}' needs a name and a direction; write NAME:lower or NAME:higher",
                text);
  }
  return {text.substr(0, colon), {direction == "lower" ? Better::lower : Better::higher, {}}};
}

ResultFile chosen_cases(const std::string& file, const ReadOptions& options,
                        const NameFilter& chosen) {
  ResultFile results = read_any_format(file, options);
  auto& cases = results.measurement.cases;
  const auto left_out = [&](const Case& item) { return !chosen(item.name); };
  cases.erase(std::remove_if(cases.begin(), cases.end(), left_out), cases.end());
  return results;
}

Comparison compare_binaries(const std::string& old_path, const std::string& new_path, Policy policy,
                            bool gates_size, const NameFilter& chosen) {
  // As under METRICS: these are counts with no noise.
  for (auto& entry : policy.metrics) entry.second.tolerance = 0;
  if (gates_size) policy.metrics.try_emplace(kernel_metric::code);
  const Measurement before = read_kernels(old_path).all();
  Measurement after = read_kernels(new_path).all();
  TestJudgement judged =
      judge_between_binaries(before.cases, std::move(after.cases), policy, chosen);
  Comparison comparison{{}, after.notes};
  const std::string was = fact(before.context, "compiler");
  const std::string is = fact(after.context, "compiler");
  if (was != is && !was.empty() && !is.empty()) {
    comparison.notes.push_back(fmt::format("the compiler was {} and is now {}", was, is));
  }
  for (CaseJudgement& item : judged.cases) {
    comparison.cases.push_back(worded(std::move(item), Against::file));
  }
  return comparison;
}

Comparison compare_files(const std::string& old_path, const std::string& new_path,
                         const ReadOptions& reading, const ComparisonOptions& options,
                         bool has_tolerance, const NameFilter& chosen) {
  const bool old_is_binary = is_binary_with_code(old_path);
  if (old_is_binary != is_binary_with_code(new_path)) {
    const std::string& other = old_is_binary ? new_path : old_path;
    if (!std::filesystem::exists(other)) throw Error("{}: does not exist", other);
    throw Error("{} is a binary, but {} is not; name two binaries or two result files",
                old_is_binary ? old_path : new_path, other);
  }
  if (old_is_binary)
    return compare_binaries(old_path, new_path, options.policy, has_tolerance, chosen);
  // Parsing is nearly all of the time.
  auto new_file = std::async([&] { return chosen_cases(new_path, reading, chosen); });
  const ResultFile old_file = chosen_cases(old_path, reading, chosen);
  return compare_results(old_file, new_file.get(), options);
}

Json number_or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json compared_figures(const Check& check) {
  return {{"verdict", name_of(check.verdict)},
          {"old", number_or_null(check.baseline)},
          {"new", number_or_null(check.measured)},
          {"change", number_or_null(change_of(check))},
          {"unit", check.unit}};
}

void print_comparison_json(const Comparison& comparison, Verdict verdict) {
  fmt::print(R"({{"schema": 1, "verdict": "{}", "notes": {}, "cases": [)", name_of(verdict),
             to_text(comparison.notes));
  for (const CaseResult& item : comparison.cases) {
    Json entry = compared_figures(item.checks.empty() ? Check() : item.checks.front());
    entry["name"] = item.name;
    entry["verdict"] = name_of(item.verdict);
    entry["notes"] = texts_of(item.notes);
    if (!item.replaces.empty()) entry["replaces"] = item.replaces;
    for (const Check& check : item.checks) {
      if (!check.metric.empty()) entry["metrics"][check.metric] = compared_figures(check);
    }
    fmt::print("{}\n  {}", &item == comparison.cases.data() ? "" : ",", to_text(entry));
  }
  fmt::print("\n]}}\n");
}

void print_comparison(const Comparison& comparison, Verdict verdict, const std::string& subject) {
  fmt::print("{}: {} ({})\n\n{}", name_of(verdict), printable(subject), tally(comparison.cases),
             case_table(comparison.cases));
  if (!comparison.notes.empty()) fmt::print("\n");
  for (const auto& note : comparison.notes)
    fmt::print("{}", printable_lines("note: " + note, "  "));
}

Action define_compare(Arguments& arguments) {
  const auto& old_path =
      arguments.required("old", "The result file, binary or folder of kernels to judge against");
  const auto& new_path = arguments.required("new", "The one to judge");
  const auto& tolerance = arguments.optional(
      "--tolerance", "How much worse a case may get, 5% by default; also gates code size");
  const auto& floor = arguments.optional(
      "--floor", "A smaller change of time passes, like 200ns; by default the timer's step");
  const auto& higher = arguments.flag("--higher-is-better", "For values that are not times");
  const auto& lower = arguments.flag("--lower-is-better", "For a rate, which has no default");
  const auto& metrics = arguments.list("--metric", "Also gate NAME:lower or NAME:higher");
  const auto& pattern = arguments.optional("--cases", "Only cases whose name matches this regex");
  const auto& other_gpu =
      arguments.flag("--allow-different-gpus", "Judge files from two GPU models");
  const auto& as_json = arguments.flag("--json", "Print JSON, with times in seconds");
  return [&, reading = ReadArguments(arguments)] {
    if (old_path == "-" && new_path == "-") throw Error("only one file can be standard input");
    if (higher && lower) throw Error("give --higher-is-better or --lower-is-better, not both");
    ComparisonOptions options{{}, other_gpu, higher || lower};
    if (!tolerance.empty())
      options.policy.tolerance = compare_setting("--tolerance", tolerance, parse_percent);
    if (!floor.empty()) options.policy.floor = compare_setting("--floor", floor, parse_duration);
    options.policy.better = higher ? Better::higher : Better::lower;
    for (const auto& metric : metrics) {
      const auto [rule, is_new] = options.policy.metrics.insert(compare_metric(metric));
      if (!is_new) throw Error("--metric names '{}' twice; keep one", rule->first);
    }
    const NameFilter chosen = name_filter(pattern, "--cases");

    const Comparison comparison =
        compare_files(old_path, new_path, reading.options(), options, !tolerance.empty(), chosen);
    if (comparison.cases.empty()) throw Error("--cases '{}' matches no case", pattern);
    const Verdict verdict = overall_verdict(comparison.cases, false);
    if (verdict == Verdict::skipped) {
      throw Error("neither {} nor {} measured a case; `perfband show` says why", old_path,
                  new_path);
    }
    if (as_json) {
      print_comparison_json(comparison, verdict);
    } else {
      print_comparison(comparison, verdict, new_path + " against " + old_path);
    }
    return fails(verdict, false) ? exit_status::failed : exit_status::passed;
  };
}

const Command compare_command("compare", "Judge one result file or binary against another",
                              define_compare);

}  // namespace
}  // namespace perfband
