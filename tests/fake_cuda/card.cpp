// The driver, and what processes that share the card know of one another.
#include <cuda.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>
#include <utility>
#include <vector>

#include "gpu.hpp"

namespace fake {
namespace {

constexpr unsigned own_pid = 1U << 24;

int context_file = -1;
bool driver_started = false;
bool context_open = false;
unsigned contexts_before = 0;

std::map<std::string, std::uint64_t>& counts() {
  static auto* const instance = new std::map<std::string, std::uint64_t>;
  return *instance;
}

void write_counts() {
  std::string line;
  for (const auto& [what, amount] : counts()) {
    line += (line.empty() ? "{\"" : ", \"") + what + "\": " + std::to_string(amount);
  }
  std::ofstream(setting("FAKE_CUDA_COUNTS"), std::ios::app) << line + "}\n";
}

std::vector<std::string> split(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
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

}  // namespace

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

// Each process leaves a file in the state folder, and holds a lock on it while it lives.
std::vector<Context> contexts() {
  if (setting("FAKE_CUDA_STATE").empty()) {
    return context_open ? std::vector<Context>{{own_pid, true, true}} : std::vector<Context>();
  }
  std::vector<Context> found;
  for (const auto& entry : std::filesystem::directory_iterator(setting("FAKE_CUDA_STATE"))) {
    const int file = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
    const auto pid = static_cast<unsigned>(std::stoul(entry.path().filename()));
    struct stat status {};
    fstat(file, &status);
    found.push_back({own_pid + pid, flock(file, LOCK_SH | LOCK_NB) != 0, status.st_size > 0,
                     status.st_mtim.tv_sec * 1'000'000ULL + status.st_mtim.tv_nsec / 1000});
    close(file);
  }
  return found;
}

void note_work() {
  if (context_file >= 0 && ftruncate(std::exchange(context_file, -1), 1) != 0) std::abort();
}

bool has_context() { return context_open; }
unsigned earlier_contexts() { return contexts_before; }

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

double number(const char* name, double otherwise) {
  return setting(name).empty() ? otherwise : std::stod(setting(name));
}

bool fault(const char* name) { return setting("FAKE_CUDA_FAULT") == name; }

void count(const char* what, std::uint64_t amount) { counts()[what] += amount; }

unsigned long long& context_id() {
  static unsigned long long id = 1;
  return id;
}

cudaError_t start_driver() {
  if (visible().empty()) return cudaErrorNoDevice;
  const auto status = static_cast<cudaError_t>(number("FAKE_CUDA_INIT", 0));
  driver_started = status == cudaSuccess;
  return status;
}

cudaError_t open_context() {
  if (context_open) return cudaSuccess;
  const std::vector<Context> all = contexts();
  const auto others = static_cast<unsigned>(
      std::count_if(all.begin(), all.end(), [](const Context& other) { return other.live; }));
  if (others > 0 && fault("exclusive")) return cudaErrorDevicesUnavailable;
  if (others >= number("FAKE_CUDA_CONTEXTS", 1e9)) return cudaErrorMemoryAllocation;
  contexts_before = static_cast<unsigned>(all.size());
  if (!setting("FAKE_CUDA_STATE").empty()) {
    std::string path = setting("FAKE_CUDA_STATE") + "/" + std::to_string(getpid()) + "-XXXXXX";
    context_file = mkostemp(path.data(), O_CLOEXEC);
    flock(context_file, LOCK_EX);
  }
  std::this_thread::sleep_for(std::chrono::duration<double>(number("FAKE_CUDA_START_UP", 0)));
  count("contexts");
  count("taking turns", setting("PERFBAND_TURNS").empty() ? 0 : 1);
  if (!setting("FAKE_CUDA_COUNTS").empty()) std::atexit(write_counts);
  context_open = true;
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

CUresult cuCtxGetId(CUcontext, unsigned long long* id) {
  *id = context_id();
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void**) {
  return static_cast<CUresult>(launch(Api::driver, function, {grid_x, grid_y, grid_z},
                                      {block_x, block_y, block_z}, arguments, shared_bytes,
                                      stream));
}

}  // extern "C"
