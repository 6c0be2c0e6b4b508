// Times GPU work from a Google Benchmark function. The manual is docs/cuda.md.
#pragma once

#include <benchmark/benchmark.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "perfband/close.hpp"
#include "perfband/family.hpp"
#include "perfband/registration.hpp"

namespace perfband::cuda {

/// Enqueues GPU work on the given stream.
using Launch = std::function<void(cudaStream_t)>;

enum class Cache {
  cold,      ///< The L2 cache is flushed before each sample.
  warm,      ///< Each sample finds the cache as the one before left it.
  rotating,  ///< Each call of the body gets another copy of each RotatingBuffer.
};

struct Options {
  Cache cache = Cache::cold;

  /// Untimed work before every call of the body, such as restoring an input that it overwrites.
  Launch set_up;
  /// Called once, after the last sample has finished. False makes the case an error.
  std::function<bool()> check;

  /// What one call of the body moves and computes; they add `bytes_per_second` and `flops`.
  std::size_t bytes = 0;
  double flops = 0;

  /// Sampling ends at `samples`, or once `max_seconds` of wall time have passed and there are
  /// three. The warm-up before it calls the body at least once.
  int samples = 100;
  double max_seconds = 0.05;
  double warm_up_seconds = 0.01;

  /// Above 0, a sample is one launch of a graph that captured this many calls of the body, and its
  /// time is divided among them. It needs a warm or rotating cache, and no `set_up`.
  int graph_calls = 0;
};

/// Copies of some GPU memory: so many that each has left the L2 cache before it is used again.
class RotatingBuffer {
 public:
  /// Each copy starts as the `bytes` at `source`, which is host or device memory.
  RotatingBuffer(const void* source, std::size_t bytes);

  /// The copy for this call of the body; after measure(), that of its last call.
  template <typename Element = void>
  [[nodiscard]] Element* get() const {
    return static_cast<Element*>(current());
  }

 private:
  [[nodiscard]] void* current() const;

  std::size_t stride_;
  std::size_t copies_;
  std::shared_ptr<void> memory_;
};

/// Times `body` and reports the median of its samples. It takes the place of the loop over
/// `state`, so call it once. Every call of the body must launch the same work from this thread.
void measure(benchmark::State& state, const Launch& body, const Options& options = {});

/// Unless `status` is cudaSuccess, throws std::runtime_error, which makes the case an error.
void require(cudaError_t status, const char* action = "a CUDA call");

namespace detail {
void run_case(benchmark::State& state, const perfband::detail::Function& function);
}  // namespace detail

/// Registers a function or lambda that calls measure(). Chain Arg(), Range() and the like onto it.
inline auto* register_benchmark(const std::string& name, perfband::detail::Function function) {
  return perfband::detail::register_case(detail::run_case, name, std::move(function));
}

}  // namespace perfband::cuda

/// Like BENCHMARK, for a function that calls perfband::cuda::measure(). It may be a template.
#define PERFBAND_CUDA_BENCHMARK(...)                                      \
  [[maybe_unused]] static const auto* PERFBAND_DETAIL_NAME(__COUNTER__) = \
      ::perfband::cuda::register_benchmark(#__VA_ARGS__, __VA_ARGS__)

/// Registers a function for every combination of the axes that follow: `.axis("n", {64, 512})`.
#define PERFBAND_CUDA_FAMILY(...) \
  PERFBAND_DETAIL_FAMILY(::perfband::cuda::detail::run_case, #__VA_ARGS__, __VA_ARGS__)

/// The same for a template, with a PERFBAND_TYPES or PERFBAND_CONSTANTS for each of its parameters.
#define PERFBAND_CUDA_TYPED_FAMILY(function, ...) \
  PERFBAND_DETAIL_TYPED_FAMILY(::perfband::cuda::detail::run_case, function, __VA_ARGS__)
