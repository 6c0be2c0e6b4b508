#include "formats/nvbench.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/quantity.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "formats/nvbench_axes.hpp"
#include "formats/nvbench_samples.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

// One of the ways in which NVBench measures a state.
struct Measure {
  std::string_view group;
  const char* time;
  const char* timer;
  const char* cache;
  double step = 0;
};

// A state is judged by the first that it has. Batches time many launches at once, so the step of
// the event timer does not apply to them.
constexpr std::array<Measure, 3> measures{{{"nv/cold/", "time/gpu/", "events", "cold", 1.1e-6},
                                           {"nv/cpu_only/", "time/cpu/", "host", ""},
                                           {"nv/batch/", "time/gpu/", "batch", "hot"}}};

class StateFigures {
 public:
  StateFigures(const Node& state, SampleFiles& files, Case& result)
      : files_(files), result_(result) {
    for (const auto& [name, node] : nvbench_list(state, "summaries")) {
      summaries_.emplace_back(name, node);
    }
  }

  void read() {
    for (const Measure& measure : measures) {
      const auto in_group = [&](const Summary& item) {
        return starts_with(item.tag(), measure.group);
      };
      if (std::none_of(summaries_.begin(), summaries_.end(), in_group)) continue;
      read_time(measure);
      if (result_.median) add_summaries(*result_.median);
      return;
    }
    result_.status = Status::error;
    result_.message = "was not skipped, but has no time; does the benchmark call state.exec()?";
  }

 private:
  [[nodiscard]] const Summary* find(const std::string& tag) const {
    const auto found = std::find_if(summaries_.begin(), summaries_.end(),
                                    [&](const Summary& item) { return item.tag() == tag; });
    return found == summaries_.end() ? nullptr : &*found;
  }

  [[nodiscard]] double number(const std::string& tag) const {
    const Summary* summary = find(tag);
    return summary == nullptr ? NAN : summary->number("value");
  }

  void read_time(const Measure& measure) {
    const std::string group(measure.group);
    if (number(group + "sample_size") == 0) {
      result_.status = Status::error;
      result_.message =
          "NVBench kept no sample, as when the GPU is throttled throughout; let it cool, or lower "
          "--throttle-threshold";
      return;
    }
    const double mean = number(group + measure.time + "mean");
    const double reported_median = number(group + measure.time + "median");
    const double clock = number(group + "sm_clock_rate/mean");
    if (std::isfinite(clock) && clock > 0) result_.clock_hz = clock;
    result_.method["timer"] = measure.timer;
    result_.step = measure.step;
    if (*measure.cache != '\0') result_.method["cache"] = measure.cache;

    if (std::vector<double> samples = read_samples(group, mean); !samples.empty()) {
      set_times(result_, std::move(samples));
      if (result_.median) read_clock(group, *result_.median);
      return;
    }
    const bool has_median = std::isfinite(reported_median);
    set_reported_time(result_, has_median ? reported_median : mean,
                      has_median ? "reported median" : "mean");
    if (result_.median && !std::isnan(number(group + "sample_size"))) {
      result_.sample_count = find(group + "sample_size")->count("value");
    }
  }

  std::vector<double> read_samples(const std::string& group, double mean) {
    const Summary* summary = find("nv/json/bin:" + group + "sample_times");
    if (summary == nullptr) return {};
    const auto fall_back = [&](const char* reason) {
      result_.notes.push_back(
          fmt::format("its sample file {}, so the reported figure is used", reason));
      return std::vector<double>();
    };
    if (summary->text("filename").empty()) return fall_back("was not written");
    const bool has_samples = summary->count("size") > 0;
    const auto file = files_.find(*summary, "-bin");
    if (!file) return fall_back("is not beside the JSON");
    // A JSON file that was copied or moved aside still names the folder that the next run writes.
    const bool borrowed = files_.belongs_to_another(*file, "-bin");
    const char* overwritten = "now holds another run";
    if (borrowed && !SampleFiles::has_recorded_size(*summary, *file)) return fall_back(overwritten);
    std::vector<double> samples = files_.read(*summary, *file);
    if (!has_samples) return fall_back("is empty");
    const double own_mean =
        std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
    if (borrowed && std::abs(own_mean - mean) > 1e-5 * mean) return fall_back(overwritten);
    return samples;
  }

  // The clock at which the median time is the median number of cycles.
  void read_clock(const std::string& group, double median_time) {
    const Summary* summary = find("nv/json/freqs-bin:" + group + "sample_freqs");
    if (summary == nullptr || summary->text("filename").empty()) return;
    // NVBench reads the clock only while it checks for throttling, which --run-once does not.
    if (summary->count("size") == 0) return;
    if (summary->count("size") != result_.samples.size()) {
      summary->fail("size", fmt::format("{} frequencies do not match {}", summary->count("size"),
                                        count_of(result_.samples.size(), "sample")));
    }
    const auto file = files_.find(*summary, "-freqs-bin");
    if (!file) {
      result_.notes.emplace_back("its clock sample file is not beside the JSON");
      return;
    }
    const std::vector<double> hertz = files_.read(*summary, *file);
    std::vector<double> cycles;
    for (std::size_t index = 0; index < hertz.size(); ++index) {
      if (std::isfinite(hertz[index]) && hertz[index] > 0) {
        cycles.push_back(hertz[index] * result_.samples[index]);
      }
    }
    if (cycles.size() == hertz.size() && median_time > 0) {
      result_.clock_hz = median(std::move(cycles)) / median_time;
    }
  }

  // A summary can be gated by its tag, or by its heading where no other has the same one.
  void add_summaries(double time) {
    const bool is_mean = fact(result_.method, "statistic") == "mean";
    if (!is_mean) result_.columns.emplace_back("Median", format_quantity(time, "s"));
    std::map<std::string, int> label_uses;
    for (const Summary& summary : summaries_) ++label_uses[summary.label()];
    for (const Summary& summary : summaries_) {
      if (!summary.hidden() && !starts_with(summary.tag(), "nv/json/")) {
        result_.columns.emplace_back(summary.label(), summary.display());
      }
      const auto value = summary.value();
      if (!value) continue;
      const double figure = std::isfinite(*value) ? *value : NAN;
      result_.metrics[summary.tag()] = figure;
      if (label_uses[summary.label()] == 1) result_.metrics.emplace(summary.label(), figure);
    }
  }

  std::vector<Summary> summaries_;
  SampleFiles& files_;
  Case& result_;
};

// NVBench writes an id for a CPU-only state too, from memory that it never set.
std::optional<double> device_of(const Node& benchmark, const Node& state) {
  if (benchmark.json().contains("devices") && benchmark.items_at("devices").empty()) return {};
  if (const auto name = state.find("name"); name && !starts_with(name->text(), "Device="))
    return {};
  const auto id = state.number_at("device");
  return id && *id >= 0 ? id : std::nullopt;
}

// The file also lists the GPUs that were not used.
Facts nvbench_context(const Node& root, const std::set<double>& used) {
  std::vector<std::string> names;
  std::vector<std::string> machine;
  for (const Node& device : root.items_at("devices")) {
    if (used.count(device["id"].number()) == 0) continue;
    machine.push_back(names.emplace_back(device.text_at("name")));
    if (const double count = loose_number(device.json(), "number_of_sms"); count > 0) {
      machine.push_back(fmt::format("{} SMs", count));
    }
    if (const double hertz = loose_number(device.json(), "sm_default_clock_rate"); hertz > 0) {
      machine.push_back(fmt::format("{:.0f} MHz", hertz / 1e6));
    }
  }
  Facts facts;
  set_fact(facts, "device", names);
  set_fact(facts, "machine", machine);
  return facts;
}

void require_nvbench_schema(const Node& root) {
  std::optional<Node> version = root;
  for (const char* key : {"meta", "version", "json", "major"}) {
    if (version) version = version->find(key);
  }
  if (version && version->number() > 1) {
    version->fail("this perfband reads NVBench's JSON version 1; update perfband");
  }
}

ReadCase nvbench_case(const std::string& benchmark, const Node& state, StateAxes axes,
                      std::optional<double> named_device, SampleFiles& files) {
  Case result;
  std::string device;
  if (named_device) {
    device = fmt::format("Device={}", *named_device);
    axes.columns.emplace(axes.columns.begin(), "Device", fmt::format("{}", *named_device));
  }
  const auto full_name = [&](const std::string& settings) {
    const std::string both = device + (device.empty() || settings.empty() ? "" : " ") + settings;
    return both.empty() ? benchmark : benchmark + "/" + both;
  };
  result.name = full_name(axes.name);
  result.selector = benchmark;
  result.columns = std::move(axes.columns);
  if (state.flag_at("is_skipped")) {
    result.message = state.text_at("skip_reason");
    const bool threw = starts_with(result.message, "Unexpected error");
    result.status = threw ? Status::error : Status::skipped;
  } else {
    StateFigures(state, files, result).read();
  }
  return {std::move(result), state, full_name(axes.exact_name)};
}

// Each --benchmark option gets an entry of its own, with its own settings, and two entries may
// share states. `cases` holds one entry's from `first` on; two equal states within it are still
// refused.
void number_repeated_states(std::vector<ReadCase>& cases, std::size_t first,
                            std::map<std::string, int>& earlier_uses) {
  std::set<std::string> names;
  for (std::size_t index = first; index < cases.size(); ++index) {
    ReadCase& item = cases[index];
    names.insert(item.longer_name);
    const int uses = earlier_uses[item.longer_name];
    if (uses == 0) continue;
    item.result.name += fmt::format(" #{}", uses + 1);
    item.longer_name += fmt::format(" #{}", uses + 1);
  }
  for (const auto& name : names) ++earlier_uses[name];
}

}  // namespace

bool is_nvbench(Source& source) {
  if (!source.json().contains("benchmarks") || source.streamed_rows() != nullptr) return false;
  const Json& first = source.first_item("benchmarks");
  return first.is_null() ? source.json().contains("devices") : first.contains("states");
}

Measurement read_nvbench(Source& source) {
  const Node root = source.root();
  require_nvbench_schema(root);
  if (!root.json().contains("benchmarks")) root.fail("needs \"benchmarks\"");
  const std::vector<Node> benchmarks = root.items_at("benchmarks");
  std::set<double> used_devices;
  for (const Node& benchmark : benchmarks) {
    for (const auto& [name, state] : nvbench_list(benchmark, "states")) {
      if (const auto id = device_of(benchmark, state)) used_devices.insert(*id);
    }
  }
  SampleFiles files(source.file());
  std::vector<ReadCase> cases;
  std::map<std::string, int> earlier_uses;
  for (const Node& benchmark : benchmarks) {
    const std::set<std::string> powers_of_two = power_of_two_axes(benchmark);
    const std::size_t first = cases.size();
    for (const auto& [name, state] : nvbench_list(benchmark, "states")) {
      const std::string recorded = name.empty() ? state.text_at("description") : name;
      cases.push_back(nvbench_case(
          benchmark["name"].text(), state, state_axes(state, recorded, powers_of_two),
          used_devices.size() > 1 ? device_of(benchmark, state) : std::nullopt, files));
    }
    number_repeated_states(cases, first, earlier_uses);
  }
  return {uniquely_named(std::move(cases)), nvbench_context(root, used_devices), {}};
}

}  // namespace perfband
