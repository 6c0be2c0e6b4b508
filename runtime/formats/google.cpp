#include "formats/google.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/quantity.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "formats/harness_details.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

bool is_google_counter(std::string_view key, const Json& value) {
  static constexpr std::array<std::string_view, 7> standard{
      "family_index", "per_family_instance_index",
      "repetitions",  "repetition_index",
      "threads",      "iterations",
      "real_time"};
  return (value.is_number() || value.is_null()) &&
         std::find(standard.begin(), standard.end(), key) == standard.end();
}

double google_time_scale(const Node& row) {
  const auto unit = row.find("time_unit");
  if (!unit) return 1e-9;
  const auto scale = seconds_per(unit->text());
  if (!scale) unit->fail("must be ns, us, ms or s");
  return *scale;
}

// Releases before 1.9 divide a threaded benchmark's time by its thread count, so their figures
// cannot be compared with later ones. The harness's turns have no context to tell by.
void mark_threaded_statistic(const Node& root, Facts& method) {
  const auto context = root.find("context");
  if (!context) {
    method.erase("statistic");
    return;
  }
  const std::string version = context->text_at("library_version");
  if (version.empty() || starts_with(version, "v1.8.") || starts_with(version, "1.8.")) {
    method["statistic"] += " divided by threads";
  }
}

// The file names no CPU model, but the caches tell most apart.
std::vector<std::string> google_machine(const Json& context) {
  std::vector<std::string> parts;
  if (const double count = loose_number(context, "num_cpus"); count > 0) {
    parts.push_back(fmt::format("{} CPUs", count));
  }
  // Its last digits differ from run to run.
  if (const double megahertz = loose_number(context, "mhz_per_cpu"); megahertz > 0) {
    parts.push_back(fmt::format("{:.1f} GHz", megahertz / 1000));
  }
  if (!context.contains("caches")) return parts;
  for (const Json& cache : context["caches"]) {
    const double level = loose_number(cache, "level");
    const double kibibytes = loose_number(cache, "size") / 1024;
    if (level > 1) parts.push_back(fmt::format("L{} {:.0f} KiB", level, kibibytes));
  }
  return parts;
}

Facts google_context(const Node& root) {
  const auto context = root.find("context");
  if (!context) return {};
  if (loose_text(context->json(), "dry_run") == "true") {
    (*context)["dry_run"].fail("a dry run times one cold iteration; remove --benchmark_dry_run");
  }
  Facts facts;
  set_fact(facts, "host", {loose_text(context->json(), "host_name")});
  set_fact(facts, "machine", google_machine(context->json()));
  // The GPU is no standard field, but these are the names that GPU libraries give it.
  for (const char* key : {"gpu_name", "device_name", "hdp_name"}) {
    const auto device = context->find(key);
    if (device && device->json().is_string()) facts.emplace("device", device->text());
  }
  return facts;
}

// A counter that repeats a key of its row is refused by the parser. These keys are in some rows
// only, and never hold a number.
void refuse_shadowing_counters(const Node& row) {
  for (const char* key : {"label", "skipped", "skip_message", "error_occurred", "error_message",
                          "aggregate_name", "aggregate_unit"}) {
    const auto member = row.find(key);
    if (!member || !member->json().is_number()) continue;
    member->fail("a counter has the name of one of Google Benchmark's own keys; rename it");
  }
}

}  // namespace

std::string google_case_name(std::string_view run_name) {
  return replace_all(run_name, "/iterations:1/manual_time", "");
}

GoogleReader::Benchmark& GoogleReader::benchmark_named(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return *found->second;
  Benchmark& benchmark = benchmarks_.emplace_back();
  benchmark.name = name;
  by_name_.emplace(benchmark.name, &benchmark);
  return benchmark;
}

void GoogleReader::add_figures(const Node& row, Rows& rows) {
  ++rows.count;
  const auto end_as = [&](Status status, std::string message) {
    if (rows.status == Status::error || rows.status == status) return;
    rows.status = status;
    rows.message = std::move(message);
  };
  if (row.flag_at("error_occurred")) return end_as(Status::error, row.text_at("error_message"));
  if (row.flag_at("skipped")) return end_as(Status::skipped, row.text_at("skip_message"));
  const double scale = google_time_scale(row);
  const double time = row.number_at("real_time").value_or(NAN);
  if (!is_time(time)) return end_as(Status::error, unusable_time);
  if (time == 0 &&
      (row.number_at("iterations") == 0.0 || contains(row.text_at("name"), "/manual_time"))) {
    return end_as(Status::error,
                  "it timed nothing: it returned before its loop, or set no manual time");
  }
  rows.times.push_back(time * scale);
  for (const auto& [key, value] : row.json().get_ref<const Json::object_t&>()) {
    if (!is_google_counter(key, value)) continue;
    const double counter = value.is_null() ? NAN : value.get<double>();
    rows.counters[key].push_back(key == "cpu_time" ? counter * scale : counter);
  }
}

bool GoogleReader::add(const Node& row) {
  const std::size_t position = rows_seen_++;
  refuse_shadowing_counters(row);
  const auto run_name = row.find("run_name");
  const std::string name = (run_name ? *run_name : row["name"]).text();
  const std::string aggregate = row.text_at("aggregate_name");
  if (aggregate == "BigO" || aggregate == "RMS") return true;
  if (!row.find("real_time") && (row.find("big_o") || row.find("rms"))) return true;

  Benchmark& benchmark = benchmark_named(name);
  const bool follows_its_own = std::exchange(previous_, &benchmark) == &benchmark;
  const std::string type = row.text_at("run_type");
  Rows* rows = &benchmark.repetitions;
  if (aggregate == "median" || aggregate == "mean") {
    rows = &benchmark.aggregates[aggregate];
    if (rows->count > 0) refuse_duplicate(row, name);
  } else if (!aggregate.empty() || type == "aggregate") {
    return true;
  } else {
    // Newer releases number their rows. In all of them, one benchmark's rows are adjacent.
    const std::pair instance{row.number_at("family_index").value_or(0),
                             row.number_at("per_family_instance_index").value_or(0)};
    const auto repetition = row.number_at("repetition_index");
    const bool continues =
        repetition ? *repetition != benchmark.last_repetition && *repetition != 0 : follows_its_own;
    if (rows->count > 0 && (instance != benchmark.instance || !continues)) {
      refuse_duplicate(row, name);
    }
    benchmark.instance = instance;
    benchmark.last_repetition = repetition.value_or(-1);
    benchmark.untyped = type.empty();
  }
  if (rows->count == 0) benchmark.threaded = row.number_at("threads").value_or(1) > 1;
  add_figures(row, *rows);
  if (!row.find("label")) return true;
  rows->labelled.push_back(position);
  return false;
}

// A benchmark may really be called "rolling_mean", so a suffix counts only beside its siblings.
void GoogleReader::merge_suffixed_aggregates() {
  const auto lone_row = [&](const std::string& name) -> Benchmark* {
    const auto found = by_name_.find(name);
    const bool lone =
        found != by_name_.end() && found->second->untyped && found->second->repetitions.count == 1;
    return lone ? found->second : nullptr;
  };
  constexpr std::string_view suffix = "_mean";
  for (std::size_t index = 0, count = benchmarks_.size(); index < count; ++index) {
    const std::string& name = benchmarks_[index].name;
    if (!ends_with(name, suffix) || lone_row(name) == nullptr) continue;
    const std::string stem = name.substr(0, name.size() - suffix.size());
    if (lone_row(stem + "_stddev") == nullptr) continue;
    for (const char* statistic : {"mean", "median", "stddev"}) {
      Benchmark* aggregate = lone_row(stem + "_" + statistic);
      if (aggregate == nullptr) continue;
      aggregate->merged = true;
      benchmark_named(stem).aggregates[statistic] = aggregate->repetitions;
    }
  }
}

Case GoogleReader::case_of(Benchmark& benchmark, const Node& all_rows) {
  Case result;
  result.name = google_case_name(benchmark.name);
  result.selector = benchmark.name;
  const char* statistic = "median";
  Rows* rows = &benchmark.repetitions;
  for (const char* aggregate : {"median", "mean"}) {
    if (rows->count > 0 || benchmark.aggregates.count(aggregate) == 0) continue;
    rows = &benchmark.aggregates[aggregate];
    statistic = aggregate;
  }
  result.method["statistic"] = statistic;
  result.status = rows->count == 0 ? Status::error : rows->status;
  result.message = rows->count == 0 ? "has no repetition, median or mean" : rows->message;
  if (result.status != Status::ok) return result;

  result.median = median(rows->times);
  result.sample_count = rows->times.size();
  result.samples = std::move(rows->times);
  for (auto& [key, values] : rows->counters) {
    result.metrics[key] = values.size() == rows->count ? median_or_nan(std::move(values)) : NAN;
  }
  for (const std::size_t position : rows->labelled) {
    apply_harness_details(all_rows.inner(all_rows.json().at(position)), result);
  }
  return result;
}

Measurement GoogleReader::finish(const Node& root) {
  const Node all_rows = root["benchmarks"];
  if (all_rows.items().size() != rows_seen_) all_rows.fail("must hold only objects");
  merge_suffixed_aggregates();
  Measurement measurement;
  measurement.context = google_context(root);
  measurement.cases.reserve(benchmarks_.size());
  for (Benchmark& benchmark : benchmarks_) {
    if (benchmark.merged) continue;
    Case& added = measurement.cases.emplace_back(case_of(benchmark, all_rows));
    if (added.name != benchmark.name && by_name_.count(added.name) > 0) {
      refuse_duplicate(all_rows, added.name);
    }
    if (auto device = added.method.extract("device")) {
      measurement.context["device"] = std::move(device.mapped());
    }
    if (benchmark.threaded) mark_threaded_statistic(root, added.method);
  }
  if (auto device = measurement.context.extract("device")) {
    name_devices(measurement, {device.mapped()});
  }
  return measurement;
}

Measurement read_google(const Node& root) {
  GoogleReader reader;
  for (const Node& row : root["benchmarks"].items()) reader.add(row);
  return reader.finish(root);
}

bool is_google(Source& source) { return source.json().contains("benchmarks"); }

Measurement read_google_source(Source& source) {
  GoogleReader* streamed = source.streamed_rows();
  return streamed != nullptr ? streamed->finish(source.root()) : read_google(source.root());
}

std::string google_seconds(double seconds) { return fmt::format("{:.0f}e-6", seconds * 1e6); }

std::vector<std::string> google_arguments(const RunRequest& request,
                                          const std::vector<std::string>& user_arguments) {
  // The user's come first, because an interpreter needs its script there. Of two equal flags the
  // last wins, so sampling flags are added only where the user gave none.
  std::vector<std::string> arguments = user_arguments;
  const auto add_default = [&](const std::string& flag, const std::string& value) {
    const auto given = [&](const std::string& word) { return starts_with(word, flag); };
    if (std::none_of(user_arguments.begin(), user_arguments.end(), given)) {
      arguments.push_back(flag + value);
    }
  };
  // A bare number is the one form that releases before and after 1.8 both take.
  add_default("--benchmark_min_time=", google_seconds(request.min_seconds));
  add_default("--benchmark_repetitions=", std::to_string(request.repetitions));

  std::vector<std::string> patterns;
  patterns.reserve(request.selectors.size());
  for (const auto& selector : request.selectors) patterns.push_back(regex_literal(selector));
  const std::string chosen = "^(" + join(patterns, "|") + ")$";
  // A longer pattern would overflow the regex engine, so then everything is rerun.
  constexpr std::size_t longest_pattern = 8000;
  if (!patterns.empty() && chosen.size() < longest_pattern) {
    arguments.push_back("--benchmark_filter=" + chosen);
  } else if (!request.filter.empty()) {
    arguments.push_back("--benchmark_filter=" + request.filter);
  }
  arguments.push_back("--benchmark_out=" + request.output.string());
  arguments.emplace_back("--benchmark_out_format=json");
  return arguments;
}

}  // namespace perfband
