// The driver and NVML, and what processes that share the card know of one another.
#include <cuda.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <sstream>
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

bool driver_started = false;
bool nvml_started = false;
bool has_context = false;
unsigned earlier_contexts = 0;

// NVML's handle of a MIG instance is its address here.
struct Card {
  std::string name;
  std::string uuid;
  bool mig;
};
Card parent_of_instances;

std::vector<std::string> split(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

std::vector<Card>& cards() {
  static std::vector<Card> all = [] {
    const std::string names = setting("FAKE_CUDA_NAME");
    std::vector<Card> found;
    for (const std::string& name : split(names.empty() ? "Fake GPU" : names)) {
      const bool mig = name.find(" MIG ") != std::string::npos;
      const std::string id = "-00112233-4455-6677-8899-aabbccddee0" + std::to_string(found.size());
      found.push_back({name, (mig ? "MIG" : "GPU") + id, mig});
    }
    return found;
  }();
  return all;
}

// The index of the card behind each CUDA ordinal.
std::vector<int> visible() {
  const char* choice = std::getenv("CUDA_VISIBLE_DEVICES");
  std::vector<int> indices;
  for (const std::string& word : split(choice == nullptr ? "0,1,2,3,4,5,6,7" : choice)) {
    for (int i = 0; i < static_cast<int>(cards().size()); ++i) {
      if (word == std::to_string(i) || word == cards()[i].uuid) indices.push_back(i);
    }
  }
  return indices;
}

// Each process leaves a file in the state folder, and holds a lock on it while it lives.
unsigned count_contexts(bool only_live) {
  if (setting("FAKE_CUDA_STATE").empty()) return has_context ? 1 : 0;
  unsigned count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(setting("FAKE_CUDA_STATE"))) {
    const int file = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
    if (!only_live || flock(file, LOCK_SH | LOCK_NB) != 0) ++count;
    close(file);
  }
  return count;
}

int read_reasons(const Card* device, unsigned long long* reasons) {
  if (device->mig || fault("mute-nvml")) return nvml_not_supported;
  const bool hot = has_context && earlier_contexts < number("FAKE_NVML_HOT_ROUNDS", 1e9);
  *reasons = hot ? static_cast<unsigned long long>(number("FAKE_NVML_REASONS", 0)) : 0;
  if (!has_context) *reasons |= 1;  // Idle.
  return 0;
}

}  // namespace

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

double number(const char* name, double otherwise) {
  return setting(name).empty() ? otherwise : std::stod(setting(name));
}

bool fault(const char* name) { return setting("FAKE_CUDA_FAULT") == name; }

cudaError_t start_driver() {
  if (visible().empty()) return cudaErrorNoDevice;
  const auto status = static_cast<cudaError_t>(number("FAKE_CUDA_INIT", 0));
  driver_started = status == cudaSuccess;
  return status;
}

cudaError_t open_context() {
  if (has_context) return cudaSuccess;
  const unsigned others = count_contexts(true);
  if (others > 0 && fault("exclusive")) return cudaErrorDevicesUnavailable;
  if (others >= number("FAKE_CUDA_CONTEXTS", 1e9)) return cudaErrorMemoryAllocation;
  earlier_contexts = count_contexts(false);
  if (!setting("FAKE_CUDA_STATE").empty()) {
    std::string path = setting("FAKE_CUDA_STATE") + "/context-XXXXXX";
    flock(mkostemp(path.data(), O_CLOEXEC), LOCK_EX);
  }
  has_context = true;
  return cudaSuccess;
}

}  // namespace fake

using namespace fake;

extern "C" {

CUresult cuInit(unsigned) { return static_cast<CUresult>(start_driver()); }

CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "scripted error";
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = 13000;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  if (!driver_started) return CUDA_ERROR_NOT_INITIALIZED;
  *count = static_cast<int>(visible().size());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  if (!driver_started) return CUDA_ERROR_NOT_INITIALIZED;
  if (ordinal >= static_cast<int>(visible().size())) return CUDA_ERROR_INVALID_DEVICE;
  *device = visible()[ordinal];
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "%s", cards().at(device).name.c_str());
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice device) {
  for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>(i < 15 ? 0x11 * i : device);
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void**) {
  return static_cast<CUresult>(launch(Api::driver, function, {grid_x, grid_y, grid_z},
                                      {block_x, block_y, block_z}, arguments, shared_bytes,
                                      stream));
}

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

int nvmlDeviceGetComputeRunningProcesses_v3(Card* device, unsigned* count, void*) {
  if (fault("mute-nvml")) return nvml_not_supported;
  *count = count_contexts(true);
  if (device == cards().data()) *count += static_cast<unsigned>(number("FAKE_NVML_OTHERS", 0));
  return *count == 0 ? 0 : nvml_insufficient_size;
}

}  // extern "C"
