#include "formats/hyperfine.hpp"

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

// One command's runs, in either layout.
struct HyperfineRuns {
  std::vector<double> seconds;
  std::vector<double> exit_codes;  // NaN where a signal ended the run.
  Metrics metrics;
};

HyperfineRuns hyperfine_1_runs(const Node& entry) {
  HyperfineRuns runs{numbers_at(entry, "times"), numbers_at(entry, "exit_codes"), {}};
  for (const char* key : {"user", "system"}) {
    if (const auto seconds = entry.number_at(key))
      runs.metrics[std::string("time_") + key] = *seconds;
  }
  if (entry.find("memory_usage_byte")) {
    runs.metrics["memory_usage_byte"] = median_or_nan(numbers_at(entry, "memory_usage_byte"));
  }
  return runs;
}

HyperfineRuns hyperfine_2_runs(const Node& entry) {
  HyperfineRuns runs;
  std::map<std::string, std::vector<double>> others;
  for (const Node& run : entry["measurements"].items()) {
    const Node time = run["time_wall_clock"];
    const auto scale = time.find("unit") ? seconds_per(time["unit"].text()) : 1;
    if (!scale) time["unit"].fail("is no unit of time");
    runs.seconds.push_back(time.number_at("value").value_or(NAN) * *scale);
    if (run.json().contains("exit_code")) {
      runs.exit_codes.push_back(run.number_at("exit_code").value_or(NAN));
    }
    for (const auto& [key, figure] : run.members()) {
      if (key == "time_wall_clock" || !figure.json().is_object()) continue;
      others[key].push_back(figure.number_at("value").value_or(NAN) *
                            seconds_per(figure.text_at("unit")).value_or(1));
    }
  }
  for (auto& [key, values] : others) {
    runs.metrics[key] =
        values.size() == runs.seconds.size() ? median_or_nan(std::move(values)) : NAN;
  }
  return runs;
}

std::string hyperfine_failure(const std::vector<double>& codes) {
  const auto failed = [](double code) { return code != 0; };
  const auto first = std::find_if(codes.begin(), codes.end(), failed);
  if (first == codes.end()) return "";
  return fmt::format("{} of {} runs failed, the first {}",
                     std::count_if(first, codes.end(), failed), codes.size(),
                     std::isnan(*first) ? "by a signal" : fmt::format("with exit code {}", *first));
}

std::string hyperfine_parameters(const Node& entry) {
  if (const auto only = entry.find("parameter")) return " " + scalar_text(*only);
  std::string text;
  for (const auto& [name, value] : entry.members_at("parameters")) {
    text +=
        fmt::format(" {}={}", name, scalar_text(value.json().is_object() ? value["value"] : value));
  }
  return text;
}

ReadCase hyperfine_case(const Node& entry, bool second_schema) {
  Case result;
  result.name = (entry.find("name") ? entry["name"] : entry["command"]).text();
  HyperfineRuns runs = second_schema ? hyperfine_2_runs(entry) : hyperfine_1_runs(entry);
  if (const std::string failure = hyperfine_failure(runs.exit_codes); !failure.empty()) {
    result = failed_case(result.name, failure);
  } else if (!runs.seconds.empty()) {
    set_times(result, std::move(runs.seconds));
  } else {
    const char* statistic = entry.find("median") ? "median" : "mean";
    set_reported_time(result, entry.number_at(statistic).value_or(NAN), statistic);
  }
  if (result.status == Status::ok) result.metrics = std::move(runs.metrics);
  if (result.median == 0.0) {
    result.notes.emplace_back(
        "its time is 0 once hyperfine has subtracted the shell's start-up; use --shell=none");
  }
  std::string longer_name = result.name + hyperfine_parameters(entry);
  return {std::move(result), entry, std::move(longer_name)};
}

// Version 1.20 gives each command the largest memory of any command so far.
void note_inherited_memory(std::vector<ReadCase>& cases, const std::vector<Node>& entries) {
  constexpr const char* key = "memory_usage_byte";
  double largest = -1;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    Case& item = cases[index].result;
    if (item.metrics.count(key) != 0 && item.metrics[key] == largest) {
      item.metric_notes[key] =
          "its memory_usage_byte may be an earlier command's, and hide its own; "
          "give each command a test of its own";
    }
    for (const double bytes : numbers_at(entries[index], key)) largest = std::max(largest, bytes);
  }
}

}  // namespace

// nanobench's list has the same name, so an empty one could be either's.
bool is_hyperfine(Source& source) {
  const Json& root = source.json();
  return root.contains("results") && (!root["results"].empty() || root.contains("schema_version"));
}

Measurement read_hyperfine(Source& source) {
  const Node root = source.root();
  const double schema = root.number_at("schema_version").value_or(1);
  if (schema != 1 && schema != 2) {
    root["schema_version"].fail("this perfband reads hyperfine's schemas 1 and 2; update perfband");
  }
  std::vector<ReadCase> cases;
  for (const Node& entry : root["results"].items()) {
    cases.push_back(hyperfine_case(entry, schema == 2));
  }
  if (schema == 1) note_inherited_memory(cases, root["results"].items());
  return {uniquely_named(std::move(cases)), {}, {}};
}

}  // namespace perfband
