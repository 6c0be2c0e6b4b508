#include "formats/pytest_benchmark.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "formats/reading.hpp"
#include "formats/source.hpp"

namespace perfband {
namespace {

// Its clock rates are those of the moment, so they are left out.
Facts pytest_context(const Json& root) {
  const Json machine = root.value("machine_info", Json());
  const Json cpu = machine.is_object() ? machine.value("cpu", Json()) : Json();
  const std::string brand = loose_text(cpu, cpu.contains("brand_raw") ? "brand_raw" : "brand");
  const double count = loose_number(cpu, "count");
  Facts facts;
  set_fact(facts, "host", {loose_text(machine, "node")});
  set_fact(facts, "machine", {brand, count > 0 ? fmt::format("{} CPUs", count) : ""});
  return facts;
}

// Addresses, paths and long data may differ from run to run with no change in the work.
bool is_stable_parameter(const std::string& text) {
  constexpr std::size_t longest = 100;
  return text.size() <= longest && !contains(text, "UNSERIALIZABLE[") && !contains(text, "/");
}

// An id such as "shape0" or "large" does not show these.
std::string pytest_input(const Node& row) {
  std::vector<std::string> parts;
  const Json parameters = row.json().value("params", Json::object());
  for (const auto& parameter : parameters.items()) {
    const std::string text = to_text(parameter.value());
    if (is_stable_parameter(text)) parts.push_back(parameter.key() + "=" + text);
  }
  const Json options = row.json().value("options", Json());
  if (options.contains("disable_gc")) {
    parts.emplace_back(options["disable_gc"] == true ? "GC off" : "GC on");
  }
  return join(parts, ", ");
}

// A test that takes its device as a parameter runs there on purpose.
std::string pytest_device(const Node& row) {
  std::string device = loose_text(row.json().value("extra_info", Json()), "device");
  const Json parameters = row.json().value("params", Json());
  return std::count(parameters.begin(), parameters.end(), device) == 0 ? device : "";
}

ReadCase pytest_case(const Node& row) {
  Case result;
  result.name = row["name"].text();
  const Node stats = row["stats"];
  // --benchmark-save leaves the samples out.
  if (std::vector<double> seconds = numbers_at(stats, "data"); !seconds.empty()) {
    set_times(result, std::move(seconds));
  } else {
    set_reported_time(result, stats.number_at("median").value_or(NAN), "reported median");
    const double rounds = loose_number(stats.json(), "rounds");
    if (result.median && rounds >= 1 && rounds < 1e15) {
      result.sample_count = static_cast<std::size_t>(rounds);
    }
  }
  if (const auto options = row.find("options")) {
    set_fact(result.method, "timer", {loose_text(options->json(), "timer")});
  }
  set_fact(result.method, "input", {pytest_input(row), placement_of(pytest_device(row))});
  for (const auto& [key, value] : row.members_at("extra_info")) {
    if (result.median && value.json().is_number()) result.metrics[key] = value.number();
  }
  return {std::move(result), row, row.text_at("fullname")};
}

// A full name starts at pytest's root folder, which may differ between two checkouts.
void drop_shared_folders(std::vector<ReadCase>& cases) {
  if (cases.empty()) return;
  std::string shared = cases[0].longer_name.substr(0, cases[0].longer_name.find("::"));
  for (const ReadCase& item : cases) {
    const std::string& name = item.longer_name;
    shared.erase(std::mismatch(shared.begin(), shared.end(), name.begin(), name.end()).first,
                 shared.end());
  }
  for (ReadCase& item : cases) item.longer_name.erase(0, shared.rfind('/') + 1);
}

}  // namespace

bool is_pytest_benchmark(Source& source) {
  return source.first_item("benchmarks").contains("stats") ||
         (source.json().contains("machine_info") && source.streamed_rows() == nullptr);
}

Measurement read_pytest_benchmark(Source& source) {
  std::vector<ReadCase> cases;
  std::set<std::string> devices;
  for (const Node& row : source.root()["benchmarks"].items()) {
    cases.push_back(pytest_case(row));
    devices.insert(pytest_device(row));
  }
  drop_shared_folders(cases);
  Measurement measurement{uniquely_named(std::move(cases)), pytest_context(source.json()), {}};
  name_devices(measurement, devices);
  return measurement;
}

std::vector<std::string> pytest_arguments(const RunRequest& request,
                                          const std::vector<std::string>& user_arguments) {
  std::vector<std::string> arguments = user_arguments;
  arguments.push_back("--benchmark-json=" + request.output.string());
  return arguments;
}

}  // namespace perfband
