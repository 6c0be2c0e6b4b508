#include "formats/nanobench.hpp"

#include <cmath>

#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

// nanobench writes 0 for every counter where the kernel does not let it read them.
void add_nanobench_counters(const Node& entry, double batch, Metrics& metrics) {
  const auto figure = [&](const char* name) {
    return entry.number_at(fmt::format("median({})", name));
  };
  const bool has_hardware = figure("instructions") > 0.0 || figure("cpucycles") > 0.0;
  for (const char* name : {"instructions", "cpucycles", "branchinstructions", "branchmisses",
                           "pagefaults", "contextswitches"}) {
    if (const auto value = figure(name); value && has_hardware) metrics[name] = *value / batch;
  }
}

ReadCase nanobench_case(const Node& entry) {
  Case result;
  result.name = entry["name"].text();
  if (const double size = entry.number_at("complexityN").value_or(-1); size >= 0) {
    result.name += fmt::format("/{}", size);
  }
  const double batch = entry.number_at("batch").value_or(1);
  if (batch <= 0) entry["batch"].fail("must be more than 0");
  std::vector<double> seconds;
  for (const Node& epoch : entry.items_at("measurements")) {
    seconds.push_back(epoch.number_at("elapsed").value_or(NAN) / batch);
  }
  if (seconds.empty()) {
    set_reported_time(result, entry.number_at("median(elapsed)").value_or(NAN) / batch,
                      "reported median");
  } else {
    set_times(result, std::move(seconds));
  }
  if (const std::string unit = entry.text_at("unit"); !unit.empty()) {
    result.method["input"] = fmt::format("{} {} a call", batch, unit);
  }
  if (result.median) add_nanobench_counters(entry, batch, result.metrics);
  const std::string title = entry.text_at("title");
  std::string longer_name = title.empty() ? "" : title + "/" + result.name;
  return {std::move(result), entry, std::move(longer_name)};
}

}  // namespace

bool is_nanobench(Source& source) {
  return source.first_item("results").contains("median(elapsed)");
}

Measurement read_nanobench(Source& source) {
  std::vector<ReadCase> cases;
  for (const Node& entry : source.root()["results"].items()) cases.push_back(nanobench_case(entry));
  return {uniquely_named(std::move(cases)), {}, {}};
}

}  // namespace perfband
