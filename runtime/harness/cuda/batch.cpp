#include "batch.hpp"

#include <locale>
#include <sstream>

#include "card.hpp"

namespace perfband::cuda::detail {
namespace {

// The harness may bring no JSON library into a user's program, and it only writes.
using JsonMembers = std::vector<std::pair<std::string, std::string>>;

std::string json_text(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return result + '"';
}

template <typename Number>
std::string json_number(Number value) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  stream.precision(12);
  stream << value;
  return stream.str();
}

template <typename Number>
std::string json_number(const std::optional<Number>& value) {
  return value ? json_number(*value) : "null";
}

template <typename Items, typename Write>
std::string comma_list(const Items& items, Write write) {
  std::string result;
  for (const auto& item : items) result += (result.empty() ? "" : ",") + write(item);
  return result;
}

template <typename Items, typename Write>
std::string json_array(const Items& items, Write write) {
  return "[" + comma_list(items, write) + "]";
}

std::string json_object(const JsonMembers& members) {
  const auto write = [](const auto& pair) { return json_text(pair.first) + ":" + pair.second; };
  return "{" + comma_list(members, write) + "}";
}

std::string json_shape(const std::map<std::string, std::string>& shape) {
  JsonMembers members;
  for (const auto& [key, value] : shape) members.emplace_back(key, json_text(value));
  return json_object(members);
}

std::string json_share(const Share& share) {
  return json_object({{"name", json_text(share.name)},
                      {"seconds", json_number(share.seconds)},
                      {"count", json_number(share.count)},
                      {"shape", json_shape(share.shape)}});
}

std::string json_work(const Work& work) {
  return json_object({{"name", json_text(work.name)},
                      {"start_ns", json_number(work.start_ns)},
                      {"end_ns", json_number(work.end_ns)},
                      {"stream", json_number(work.stream)},
                      {"call", json_number(work.call)},
                      {"runtime_call", json_number(work.runtime_call)},
                      {"shape", json_shape(work.shape)}});
}

std::string json_reading(const CardReading& reading) {
  return json_object({{"sm_mhz", json_number(reading.sm_mhz)},
                      {"memory_mhz", json_number(reading.memory_mhz)},
                      {"reasons", json_number(reading.reasons)},
                      {"processes", json_number(reading.processes)}});
}

std::optional<card::Reasons> reasons_seen(const Batch& batch) {
  std::optional<card::Reasons> reasons;
  for (const CardReading& reading : batch.readings) {
    if (reading.reasons) reasons = reasons.value_or(0) | *reading.reasons;
  }
  return reasons;
}

// An earlier reading may find the card still waking from idle.
std::string json_card(const Batch& batch) {
  const CardReading last = batch.readings.empty() ? CardReading() : batch.readings.back();
  const auto reasons = reasons_seen(batch);
  return json_object(
      {{"sm_mhz", json_number(last.sm_mhz)},
       {"memory_mhz", json_number(last.memory_mhz)},
       {"clock_reasons", reasons ? json_array(card::reason_list(*reasons), json_text) : "null"}});
}

std::vector<std::string> card_notes(const Batch& batch) {
  const auto reasons = reasons_seen(batch);
  if (!batch.nvml_absence.empty()) {
    return {"the GPU's state is unknown, because " + batch.nvml_absence};
  }
  if (!reasons) {
    return {"the GPU's state is unknown, because NVML gives no throttle reasons for it"};
  }
  if ((*reasons & card::power_cap) != 0) return {"the GPU ran at its power cap"};
  return {};
}

JsonMembers batch_members(const Batch& batch) {
  return {{"schema", "1"},
          {"device", json_text(batch.device)},
          {"timer", json_text(batch.timer)},
          {"cache", json_text(batch.cache)},
          {"samples", json_number(batch.samples)},
          {"card", json_card(batch)},
          {"peak_bandwidth", json_number(batch.peak_bandwidth)},
          {"disturbance", json_text(disturbance_of(batch))},
          {"notes", json_array(card_notes(batch), json_text)},
          {"breakdown", json_array(batch.timing.breakdown, json_share)}};
}

}  // namespace

std::string disturbance_of(const Batch& batch) {
  for (const CardReading& reading : batch.readings) {
    const unsigned processes = reading.processes.value_or(0);
    if (processes > batch.own_processes) {
      return card::sharing_disturbance(processes - batch.own_processes);
    }
  }
  return card::throttling_disturbance(reasons_seen(batch).value_or(0));
}

std::string label_for_runner(const Batch& batch) {
  return "perfband-cuda:" + json_object(batch_members(batch));
}

std::string label_for_person(const Batch& batch) {
  const std::string disturbance = disturbance_of(batch);
  return batch.timer + ", " + batch.cache + ", " + std::to_string(batch.samples) + " samples on " +
         batch.device + (disturbance.empty() ? "" : "; " + disturbance);
}

std::string records_line(const Batch& batch, const Trace* trace) {
  JsonMembers members = batch_members(batch);
  members.emplace_back("seconds", json_number(batch.timing.seconds));
  members.emplace_back("readings", json_array(batch.readings, json_reading));
  if (trace != nullptr) {
    JsonMembers tags;
    for (const auto& [call, tag] : std::map(trace->tag_of_call.begin(), trace->tag_of_call.end())) {
      tags.emplace_back(json_number(call), tag == untimed_tag ? "\"untimed\"" : json_number(tag));
    }
    members.emplace_back("work", json_array(trace->work, json_work));
    members.emplace_back("sample_of_call", json_object(tags));
    members.emplace_back("lost_records", json_number(trace->lost_records));
  }
  return json_object(members) + "\n";
}

}  // namespace perfband::cuda::detail
