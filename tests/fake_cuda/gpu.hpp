// A scripted GPU behind the CUDA runtime, driver, CUPTI, NVML and cuBLAS entry points that the
// harness and its benchmarks call. Its clock is simulated, so every time it reports is exact. It
// follows the documented behaviour of those libraries and proves nothing about real hardware.
//
// Set in the environment:
//   FAKE_CUDA_SCALE=1.2       multiplies the time of every kernel but cuBLAS's
//   FAKE_CUDA_NAME=...        the cards' names, with commas between; " MIG " marks a MIG instance
//   CUDA_VISIBLE_DEVICES=...  indices or UUIDs; card N is GPU-00112233-4455-6677-8899-aabbccddee0N
//   FAKE_CUDA_INIT=100        the error with which the driver starts
//   FAKE_CUDA_STATE=<folder>  where processes that share the card see one another
//   FAKE_CUDA_CONTEXTS=1      how many of them fit in its memory
//   FAKE_CUDA_FAULT=...       dropped, incomplete, no-timestamps, profiler, outliers, idle-kernels,
//                             exclusive (one context at a time), slewed-clock (the wall clock
//                             runs fast), bad-exit (in CUPTI), cupti-13.0.0, flush-crash (of that
//                             release), no-nvml, old-nvml, mute-nvml or mps (a server holds card 0)
//   FAKE_CUDA_BAD_BATCHES=2   how many of a process's first batches have an incomplete record
//   FAKE_CUDA_HOST_NS=4000    the host's time for a launch
//   FAKE_CUDA_START_UP=0.3    real seconds to make a context
//   FAKE_CUDA_COUNTS=<file>   each process with a context appends its costly calls, as JSON
//   FAKE_NVML_REASONS=0x20    the reasons for a lowered clock, once a process has a context
//   FAKE_NVML_HOT_ROUNDS=2    ...but only for this many of the first processes
//   FAKE_NVML_OTHERS=1        busy processes on card 0; under MPS, other clients
//   FAKE_NVML_OUTSIDERS=1     busy ones that only the samples show, as from another container
//   FAKE_NVML_DESKTOP=1       busy graphics programs
//   FAKE_NVML_SAMPLE_IDS=5000 added to the ids in the samples, as where those are the host's
//   FAKE_NVML_IDLE=1          idle ones
//   FAKE_NVML_LATE=1          ones that are idle until a benchmark has had a context
//   FAKE_NVML_VISITORS=1      ones that are there only while a benchmark has a context
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fake {

constexpr std::size_t l2_bytes = 1 << 16;

std::string setting(const char* name);
double number(const char* name, double otherwise);
bool fault(const char* name);
/// Adds to what FAKE_CUDA_COUNTS reports.
void count(const char* what, std::uint64_t amount = 1);

enum class Api { runtime, driver };

/// Correlation ids: of the call that a piece of work names, and of a runtime call around that.
struct Calls {
  std::uint32_t launching = 0;
  std::uint32_t runtime = 0;
};

/// What a piece of work does to memory. Work with equal keys does the same.
struct Effect {
  std::string key;
  std::function<void()> run;
};

struct Range {
  const void* address = nullptr;
  std::size_t bytes = 0;
};

struct Operation {
  enum class Kind { kernel, copy, memset };
  Kind kind = Kind::kernel;
  const char* name = "";
  std::uint64_t nanoseconds = 0;
  dim3 grid{};
  dim3 block{};
  std::size_t bytes = 0;  ///< Moved, or a kernel's dynamic shared memory.
  cudaMemcpyKind direction = cudaMemcpyDeviceToDevice;
  Effect effect{};
  Range touches{};  ///< Where it is not known, a kernel misses the cache only after a flush.
  std::uint64_t passes = 0;  ///< Of the graph loop that this kernel ends.
};

/// Enqueues work through one API call.
cudaError_t submit(Api api, cudaStream_t stream, const Operation& operation);
cudaError_t launch(Api api, const void* function, dim3 grid, dim3 block, void** arguments,
                   std::size_t shared_bytes, cudaStream_t stream);
bool has_work_in_flight();

// cache.cpp
std::uint64_t time_with_cache(const Operation& operation, bool persists);

// kernels.cpp
Operation script_kernel(const char* symbol, dim3 grid, dim3 block, void** arguments);

// cupti.cpp
bool tracing_kernels();
/// `function` must outlive the process's records.
std::uint32_t trace_call(Api api, cudaError_t status = cudaSuccess, const char* function = "");
void trace_work(const Operation& operation, Calls calls, std::uint32_t stream, std::uint64_t start,
                std::uint64_t end);

// card.cpp
cudaError_t start_driver();
/// Fails if the card has no room for this process.
cudaError_t open_context();
/// It changes at cudaDeviceReset().
unsigned long long& context_id();

struct Card {
  std::string name;
  std::string uuid;
  bool mig;
};
std::vector<Card>& cards();
bool has_context();
void note_work();
struct Context {
  unsigned pid;  ///< As in a container, it is none that the process could know.
  bool live;
  bool worked;
  unsigned long long began = 0;  ///< Its work, in microseconds since 1970.
};
/// Of all the processes that have used the card.
std::vector<Context> contexts();
unsigned earlier_contexts();

}  // namespace fake
