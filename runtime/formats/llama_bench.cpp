#include "formats/llama_bench.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

// Releases keep adding settings, so this lists the fields that are none.
bool is_llama_setting(std::string_view key) {
  static constexpr std::array<std::string_view, 12> others{
      "build_",   "model_",   "avg_",     "stddev_",  "samples_", "test_time",
      "cpu_info", "gpu_info", "backends", "n_prompt", "n_gen",    "n_depth"};
  return std::none_of(others.begin(), others.end(),
                      [&](std::string_view prefix) { return starts_with(key, prefix); });
}

// Switches were once booleans, and are now integers.
std::string llama_setting_text(const Node& value) {
  if (value.json().is_boolean()) return value.flag() ? "1" : "0";
  return scalar_text(value);
}

std::set<std::string> swept_settings(const std::vector<Node>& rows) {
  std::map<std::string, std::string> first_values;
  std::set<std::string> swept;
  for (const Node& row : rows) {
    for (const auto& [key, value] : row.members()) {
      if (!is_llama_setting(key)) continue;
      const std::string text = llama_setting_text(value);
      if (first_values.try_emplace(key, text).first->second != text) swept.insert(key);
    }
  }
  return swept;
}

// As llama-bench's own table has it: "pp512", "tg128", "pp512+tg128 @ d4096".
std::string llama_test_name(const Node& row) {
  const double prompt = row["n_prompt"].number();
  const double generated = row["n_gen"].number();
  std::string name = prompt > 0 ? fmt::format("pp{}", prompt) : "";
  if (generated > 0 || name.empty())
    name += fmt::format("{}tg{}", name.empty() ? "" : "+", generated);
  const double depth = row.number_at("n_depth").value_or(0);
  return depth > 0 ? fmt::format("{} @ d{}", name, depth) : name;
}

// With no GPU back end, or one that finds no device, llama-bench carries on and exits with 0. A
// sweep may leave the GPU out of some rows on purpose.
std::string sign_of_cpu_run(const Json& row, const std::set<std::string>& swept) {
  const auto says = [&](const char* key, const Json& value) {
    return row.contains(key) && row[key] == value && swept.count(key) == 0;
  };
  if (says("backends", "CPU")) return "backends is CPU";
  // Early releases name only CUDA's devices.
  if (says("gpu_info", "") && !says("gpu_blas", true)) return "gpu_info is empty";
  if (says("devices", "none")) return "devices is none";
  return says("n_gpu_layers", 0) ? "n_gpu_layers is 0" : "";
}

// It lists every card that it can see. A name may have commas of its own, in brackets.
std::set<std::string> distinct_devices(const std::string& list) {
  std::set<std::string> names;
  std::string name;
  for (const std::string& part : split(list, ',')) {
    name += (name.empty() ? "" : ",") + part;
    if (std::count(name.begin(), name.end(), '(') > std::count(name.begin(), name.end(), ')'))
      continue;
    names.emplace(trim(std::exchange(name, "")));
  }
  names.emplace(trim(name));
  return names;
}

ReadCase llama_case(const Node& row, const std::set<std::string>& swept) {
  std::string test = llama_test_name(row);
  for (const auto& [key, value] : row.members()) {
    if (swept.count(key) > 0) test += fmt::format(" {}={}", key, llama_setting_text(value));
  }
  Case result;
  const std::string model = row["model_type"].text();
  result.name = model + "/" + test;

  constexpr double per_second = 1e9;
  std::vector<double> seconds = numbers_at(row, "samples_ns");
  for (double& time : seconds) time /= per_second;
  if (seconds.empty()) {
    set_reported_time(result, row.number_at("avg_ns").value_or(NAN) / per_second, "mean");
  } else {
    set_times(result, std::move(seconds));
  }
  if (result.median == 0.0) result = failed_case(result.name, "its time is 0, so it did not run");
  if (result.median) {
    result.metrics["tokens_per_second"] =
        (row["n_prompt"].number() + row["n_gen"].number()) / *result.median;
  }
  if (const double bytes = loose_number(row.json(), "model_size"); bytes > 0) {
    result.method["input"] = fmt::format("a model of {:.0f} bytes", bytes);
  }
  const std::string path = row.text_at("model_filename");
  const std::string file = path.substr(path.find_last_of("/\\") + 1);
  return {std::move(result), row, fmt::format("{} ({})/{}", model, file, test)};
}

}  // namespace

bool is_llama_bench(Source& source) {
  return source.json().contains("n_prompt") || source.first_item().contains("n_prompt");
}

Measurement read_llama_bench(Source& source) {
  const std::vector<Node> rows = source.rows();
  const std::set<std::string> swept = swept_settings(rows);
  std::vector<ReadCase> cases;
  cases.reserve(rows.size());
  for (const Node& row : rows) {
    Case& added = cases.emplace_back(llama_case(row, swept)).result;
    added.cpu_sign = sign_of_cpu_run(row.json(), swept);
  }
  Measurement measurement{uniquely_named(std::move(cases)), {}, {}};
  if (rows.empty()) return measurement;
  const std::string device = rows[0].text_at("gpu_info");
  const auto on_cpu = [](const Case& item) { return !item.cpu_sign.empty(); };
  if (std::all_of(measurement.cases.begin(), measurement.cases.end(), on_cpu)) {
    measurement.context["device"] = cpu_device;
  } else {
    name_devices(measurement, distinct_devices(device));
  }
  if (loose_number(rows[0].json(), "fit_target") > 0) {
    measurement.notes.emplace_back(
        "--fit-target offloads only what fits in the free memory, and the results do not say how "
        "much that was; give -ngl instead");
  }
  set_fact(measurement.context, "machine", {loose_text(rows[0].json(), "cpu_info"), device});
  return measurement;
}

}  // namespace perfband
