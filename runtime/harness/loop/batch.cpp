#include "batch.hpp"

#include <algorithm>

namespace perfband::harness {
namespace {

std::string json_share(const Share& share) {
  return json_object({{"name", json_text(share.name)},
                      {"seconds", json_number(share.seconds)},
                      {"count", json_number(share.count)},
                      {"shape", json_texts(share.shape)}});
}

std::string json_state(const DeviceState& state) {
  const auto& reasons = state.clock_reasons;
  return json_object({{"sm_mhz", json_number(state.sm_mhz)},
                      {"memory_mhz", json_number(state.memory_mhz)},
                      {"clock_reasons", reasons ? json_array(*reasons, json_text) : "null"},
                      {"processes", json_number(state.processes)}});
}

}  // namespace

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

JsonMembers batch_members(const Batch& batch) {
  return {{"schema", "1"},
          {"device", json_text(batch.method.device)},
          {"timer", json_text(batch.method.timer)},
          {"cache", json_text(batch.method.cache)},
          {"step", json_number(batch.method.step)},
          {"samples", json_number(batch.samples)},
          {"start_up_seconds", json_number(batch.start_up_seconds)},
          {"card", json_state(batch.state)},
          {"peak_bandwidth", json_number(batch.method.peak_bandwidth)},
          {"disturbance", json_text(batch.state.disturbance)},
          {"notes", json_array(batch.notes, json_text)},
          {"breakdown", json_array(batch.timing.breakdown, json_share)}};
}

// Every runner knows this prefix, so it stays for all device APIs.
std::string label_for_runner(const Batch& batch) {
  return "perfband-cuda:" + json_object(batch_members(batch));
}

std::string label_for_person(const Batch& batch) {
  const std::string& disturbance = batch.state.disturbance;
  return batch.method.timer + ", " + batch.method.cache + ", " + std::to_string(batch.samples) +
         " samples on " + batch.method.device + (disturbance.empty() ? "" : "; " + disturbance);
}

}  // namespace perfband::harness
