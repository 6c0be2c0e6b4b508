// Fifty cases for counting false alarms and catches. PROBE_EXTRA_PERCENT adds real work to each.
#include <cstdlib>

#include "allocate.hpp"

namespace probes {
namespace {

using perfband::cuda::Launch;
using perfband::cuda::require;

constexpr int cases_of_a_kind = 25;

// ci/gpu/project.py changes the last two letters in a copy of the program, as a rebuild would. The
// first is a percentage, and the second has no effect.
const volatile char built_in[] = "probe-build:0a";

Amount with_extra_work(Amount amount) {
  const char* percent = std::getenv("PROBE_EXTRA_PERCENT");
  const int extra = percent == nullptr ? built_in[sizeof built_in - 3] - '0' : std::stoi(percent);
  return amount * (100 + extra) / 100;
}

Launch compute_bound(Amount size) {
  const Amount steps = with_extra_work(10000 + 2000 * size);
  return [steps, out = allocate(1)](cudaStream_t stream) { compute(steps, out.get(), stream); };
}

Launch memory_bound(Amount size) {
  const Amount count = with_extra_work((8 + size) << 20);
  return [count, values = allocate(count)](cudaStream_t stream) {
    sweep(count, values.get(), stream);
  };
}

template <Launch (*make_body)(Amount)>
void with_harness(benchmark::State& state) {
  perfband::cuda::measure(state, make_body(state.range(0)));
}

// What people write by hand: one launch to warm up, then a loop between two events.
template <Launch (*make_body)(Amount)>
void with_plain_events(benchmark::State& state) {
  constexpr int launches = 100;
  const Launch body = make_body(state.range(0));
  cudaEvent_t start = nullptr, stop = nullptr;
  require(cudaEventCreate(&start));
  require(cudaEventCreate(&stop));
  body(nullptr);
  for ([[maybe_unused]] auto iteration : state) {
    require(cudaEventRecord(start));
    for (int i = 0; i < launches; ++i) body(nullptr);
    require(cudaEventRecord(stop));
    require(cudaDeviceSynchronize());
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, start, stop));
    state.SetIterationTime(milliseconds * 1e-3 / launches);
  }
  require(cudaEventDestroy(stop));
  require(cudaEventDestroy(start));
}

template <Launch (*make_body)(Amount)>
bool register_kind(const std::string& kind) {
  perfband::cuda::register_benchmark("gate/" + kind, with_harness<make_body>)
      ->DenseRange(1, cases_of_a_kind);
  const std::string plain_name = "plain/" + kind;
  benchmark::RegisterBenchmark(plain_name.data(), with_plain_events<make_body>)
      ->DenseRange(1, cases_of_a_kind)
      ->Iterations(1)
      ->UseManualTime();
  return true;
}

const bool compute_registered = register_kind<compute_bound>("compute");
const bool memory_registered = register_kind<memory_bound>("memory");

}  // namespace
}  // namespace probes
