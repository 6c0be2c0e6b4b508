#include "formats/harness_details.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "model/kernel_name.hpp"
#include "store/card_json.hpp"
#include "store/implied_step.hpp"

namespace perfband {
namespace {

constexpr std::string_view harness_label_prefix = "perfband-cuda:";
constexpr int harness_details_schema = 1;

std::string scaled_rate(double per_second, std::string_view unit) {
  static constexpr std::array prefixes{"", "k", "M", "G", "T", "P"};
  std::size_t step = 0;
  for (; per_second >= 1000 && step + 1 < prefixes.size(); ++step) per_second /= 1000;
  return fmt::format("{:.4g} {}{}/s", per_second, prefixes[step], unit);
}

std::string throughput_note(const Metrics& metrics, double peak_bandwidth) {
  const auto rate = [&](const std::string& name) {
    const auto found = metrics.find(name);
    return found == metrics.end() ? 0 : found->second;
  };
  std::vector<std::string> parts;
  if (const double bytes = rate("bytes_per_second"); bytes > 0) {
    parts.push_back(scaled_rate(bytes, "B"));
    if (peak_bandwidth > 0) {
      parts.push_back(fmt::format("{:.0f}% of peak bandwidth", 100 * bytes / peak_bandwidth));
    }
  }
  if (rate("flops") > 0) parts.push_back(scaled_rate(rate("flops"), "FLOP"));
  if (rate("items_per_second") > 0) parts.push_back(scaled_rate(rate("items_per_second"), "item"));
  return join(parts, ", ");
}

// Overloads are told apart by their parameters. Namesakes from two files count as one kernel.
std::vector<Activity> harness_breakdown(const Node& details) {
  const std::vector<Node> items = details.items_at("breakdown");
  std::vector<KernelName> names;
  std::map<std::string, int> uses;
  for (const Node& item : items) {
    names.push_back(parse_kernel_name(item["name"].text()));
    ++uses[names.back().name];
  }
  std::map<std::string, Activity> activities;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const KernelName& kernel = names[i];
    const std::string name =
        shorten_kernel_name(kernel.name + (uses[kernel.name] > 1 ? kernel.parameters : ""));
    Activity& activity = activities[name];
    activity.name = name;
    activity.seconds += items[i]["seconds"].number();
    activity.count += items[i]["count"].number();
    for (const auto& [key, value] : items[i].members_at("shape")) {
      // A base build's older harness reports this, though CUPTI does not fill it in.
      if (key != "local memory") activity.shape.emplace(key, value.text());
    }
  }
  std::vector<Activity> breakdown;
  breakdown.reserve(activities.size());
  for (auto& entry : activities) breakdown.push_back(std::move(entry.second));
  return breakdown;
}

// A device's timer that tells no step still has one, which is taken to be that of CUDA's events.
double step_of_silent(const std::string& timer) {
  const double implied = implied_step(timer);
  return implied > 0 ? implied : implied_step("events");
}

// A run by hand is labelled "cupti, cold, 100 samples on <device>[; <disturbance>]".
void apply_label_for_person(std::string_view label, Case& result) {
  constexpr std::string_view before_device = " samples on ";
  const auto device_at = label.find(before_device);
  if (device_at == std::string_view::npos) return;
  const std::string_view timer = label.substr(0, label.find_first_of(", "));
  for (const char* cache : {"cold", "warm", "rotating"}) {
    const std::string start = fmt::format("{}, {}, ", timer, cache);
    if (!starts_with(label, start) ||
        label.find_first_not_of("0123456789", start.size()) != device_at) {
      continue;
    }
    const std::string_view rest = label.substr(device_at + before_device.size());
    const auto end = rest.find("; ");
    result.method["timer"] = timer;
    result.method["cache"] = cache;
    result.step = step_of_silent(result.method["timer"]);
    result.method["device"] = rest.substr(0, end);
    if (end != std::string_view::npos) result.disturbance = rest.substr(end + 2);
  }
}

}  // namespace

void apply_harness_details(const Node& row, Case& result) {
  const std::string label = row.text_at("label");
  if (!starts_with(label, harness_label_prefix)) {
    apply_label_for_person(label, result);
    return;
  }
  const Document document(label.substr(harness_label_prefix.size()),
                          fmt::format("the harness's label of '{}'", result.name),
                          Document::Origin::program);
  const Node details = document.root();
  details.require_schema(harness_details_schema);

  result.method["device"] = details.text_at("device");
  result.method["timer"] = details["timer"].text();
  result.method["cache"] = details["cache"].text();
  result.step = details.number_at("step").value_or(step_of_silent(result.method["timer"]));
  if (!(result.step > 0)) details["step"].fail("must be more than 0");
  if (result.disturbance.empty()) result.disturbance = details.text_at("disturbance");
  merge_later(result.card, read_card_state(details, "card"));
  if (result.card.sm_mhz) result.clock_hz = *result.card.sm_mhz * 1e6;
  result.start_up_seconds =
      std::max(result.start_up_seconds, details.number_at("start_up_seconds"));
  result.breakdown = harness_breakdown(details);

  std::vector<std::string> notes = details.texts_at("notes");
  notes.insert(notes.begin(),
               throughput_note(result.metrics, details.number_at("peak_bandwidth").value_or(0)));
  for (const std::string& note : notes) {
    const bool known = std::count(result.notes.begin(), result.notes.end(), note) > 0;
    if (!note.empty() && !known) result.notes.push_back(note);
  }
}

}  // namespace perfband
