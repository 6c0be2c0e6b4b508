// NVML, with the structs and statuses of nvml.h. A device's handle is its Card's address.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "gpu.hpp"

namespace fake {
namespace {

constexpr int nvml_uninitialized = 1;
constexpr int nvml_invalid_argument = 2;
constexpr int nvml_not_supported = 3;
constexpr int nvml_not_found = 6;
constexpr int nvml_insufficient_size = 7;
constexpr int nvml_no_driver = 9;

constexpr unsigned mps_server = 99;

bool nvml_started = false;
Card parent_of_instances;

struct ProcessInfo {
  unsigned pid;
  unsigned long long memory = 0;
  unsigned gpu_instance = 0, compute_instance = 0;
};

struct UtilizationSample {
  unsigned pid;
  unsigned long long time = 0;
  unsigned sm = 50, memory = 0, encoder = 0, decoder = 0;
};

template <typename Entry>
void add(std::vector<Entry>& entries, unsigned first_pid, double amount) {
  for (unsigned i = 0; i < amount; ++i) entries.push_back({first_pid + i});
}

std::vector<ProcessInfo> clients(const Card* device) {
  std::vector<ProcessInfo> found;
  for (const Context& context : contexts()) {
    if (context.live) found.push_back({context.pid});
  }
  if (device != cards().data()) return found;
  add(found, 100, number("FAKE_NVML_OTHERS", 0));
  add(found, 200, number("FAKE_NVML_IDLE", 0));
  add(found, 300, number("FAKE_NVML_LATE", 0));
  if (has_context()) add(found, 400, number("FAKE_NVML_VISITORS", 0));
  return found;
}

template <typename Entry>
int list(const std::vector<Entry>& found, unsigned* room, Entry* entries) {
  count("nvml calls");
  if (fault("mute-nvml")) return nvml_not_supported;
  const bool fits = found.size() <= *room;
  *room = static_cast<unsigned>(found.size());
  if (fits) std::copy(found.begin(), found.end(), entries);
  return fits ? 0 : nvml_insufficient_size;
}

int read_reasons(const Card* device, unsigned long long* reasons) {
  count("nvml calls");
  if (device->mig || fault("mute-nvml")) return nvml_not_supported;
  const bool hot = has_context() && earlier_contexts() < number("FAKE_NVML_HOT_ROUNDS", 1e9);
  *reasons = hot ? static_cast<unsigned long long>(number("FAKE_NVML_REASONS", 0)) : 0;
  if (!has_context()) *reasons |= 1;  // Idle.
  return 0;
}

}  // namespace
}  // namespace fake

using namespace fake;

extern "C" {

int nvmlInit_v2() {
  nvml_started = !fault("no-nvml");
  return nvml_started ? 0 : nvml_no_driver;
}

int nvmlSystemGetDriverVersion(char* version, unsigned size) {
  if (!nvml_started) return nvml_uninitialized;
  std::snprintf(version, size, "1.2.3");
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, Card** device) {
  if (!nvml_started) return nvml_uninitialized;
  const auto found = std::find_if(cards().begin(), cards().end(),
                                  [&](const Card& card) { return card.uuid == uuid; });
  if (found == cards().end()) return nvml_not_found;
  *device = &*found;
  return 0;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(Card* instance, Card** device) {
  if (!instance->mig) return nvml_invalid_argument;
  *device = &parent_of_instances;
  return 0;
}

int nvmlDeviceGetClockInfo(Card* device, int clock, unsigned* mhz) {
  count("nvml calls");
  if (device->mig || fault("mute-nvml")) return nvml_not_supported;
  *mhz = clock == 1 ? 1500 : 2000;
  return 0;
}

int nvmlDeviceGetMaxClockInfo(Card* device, int, unsigned* mhz) {
  *mhz = 2000;
  return device->mig ? nvml_not_supported : 0;
}

int nvmlDeviceGetCurrentClocksEventReasons(Card* device, unsigned long long* reasons) {
  return fault("old-nvml") ? nvml_not_supported : read_reasons(device, reasons);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(Card* device, unsigned long long* reasons) {
  return fault("old-nvml") ? read_reasons(device, reasons) : nvml_not_supported;
}

int nvmlDeviceGetComputeRunningProcesses_v3(Card* device, unsigned* room, ProcessInfo* entries) {
  return list(fault("mps") ? std::vector<ProcessInfo>{{mps_server}} : clients(device), room,
              entries);
}

int nvmlDeviceGetMPSComputeRunningProcesses_v3(Card* device, unsigned* room, ProcessInfo* entries) {
  return list(fault("mps") ? clients(device) : std::vector<ProcessInfo>(), room, entries);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(Card*, unsigned* room, ProcessInfo* entries) {
  std::vector<ProcessInfo> found;
  add(found, 600, number("FAKE_NVML_DESKTOP", 0));
  return list(found, room, entries);
}

int nvmlSystemGetProcessName(unsigned pid, char* name, unsigned size) {
  std::snprintf(name, size, "%s", pid == mps_server ? "/usr/bin/nvidia-cuda-mps-server" : "python");
  return 0;
}

// Only processes that did some work are listed. Under MPS, all work counts as the server's.
int nvmlDeviceGetProcessUtilization(Card* device, UtilizationSample* entries, unsigned* room,
                                    unsigned long long since) {
  if (device->mig || device == &parent_of_instances) return nvml_not_supported;
  std::vector<UtilizationSample> found;
  for (const Context& context : contexts()) {
    if (context.worked && (context.live || context.began >= since)) found.push_back({context.pid});
  }
  if (device == cards().data()) {
    if (!contexts().empty()) add(found, 300, number("FAKE_NVML_LATE", 0));
    add(found, 100, number("FAKE_NVML_OTHERS", 0));
    add(found, 500, number("FAKE_NVML_OUTSIDERS", 0));
    add(found, 600, number("FAKE_NVML_DESKTOP", 0));
  }
  for (UtilizationSample& sample : found) {
    sample.pid += static_cast<unsigned>(number("FAKE_NVML_SAMPLE_IDS", 0));
  }
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  if (std::chrono::microseconds(since) > now) found.clear();
  if (found.empty()) return nvml_not_found;
  return list(fault("mps") ? std::vector<UtilizationSample>{{mps_server}} : found, room, entries);
}

}  // extern "C"
