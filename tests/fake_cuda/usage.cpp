// Ways to use and misuse the harness's interface, for tests/e2e/test_gpu_harness.py.
#include <cstdlib>
#include <locale>

#include "allocate.hpp"
#include "card.hpp"

namespace {

using perfband::cuda::measure;
using perfband::cuda::Options;

void short_spin(cudaStream_t stream) { probes::spin(9000, stream); }

void plain(benchmark::State& state) { measure(state, short_spin); }

template <int first, int second>
void templated(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) { probes::spin(first + second, stream); });
}

void own_label_and_counters(benchmark::State& state) {
  measure(state, short_spin);
  state.SetLabel("mine");
  state.counters = {{"rows", 7}, {"launches", 99}};
  state.SetBytesProcessed(state.iterations() * 5'000'000);
}

void counted_calls(benchmark::State& state) {
  int set_ups = 0, bodies = 0, bodies_before_check = 0;
  Options options;
  options.samples = 20;
  options.warm_up_seconds = 0;
  options.max_seconds = static_cast<double>(state.range(0));
  options.set_up = [&](cudaStream_t) { ++set_ups; };
  options.check = [&] { return (bodies_before_check = bodies) > 0; };
  const auto body = [&](cudaStream_t stream) {
    ++bodies;
    short_spin(stream);
  };
  measure(state, body, options);
  state.counters = {{"set_ups", set_ups}, {"bodies", bodies}, {"checked", bodies_before_check}};
}

// PROBE_LAUNCHES and PROBE_BLOCKS change how the same total time is launched.
void reshaped(benchmark::State& state) {
  const auto count = [](const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? 1 : std::stoi(value);
  };
  const int launches = count("PROBE_LAUNCHES"), blocks = count("PROBE_BLOCKS");
  measure(state, [&](cudaStream_t stream) {
    for (int i = 0; i < launches; ++i) probes::spin(12000 / launches - 1000, stream, blocks);
  });
}

void on_default_stream(benchmark::State& state) {
  measure(state, [](cudaStream_t) { short_spin(nullptr); });
}

void many_launches(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) {
    for (int i = 0; i < 2000; ++i) short_spin(stream);
  });
}

void polling(benchmark::State& state) {
  cudaEvent_t done = nullptr;
  cudaEventCreate(&done);
  measure(state, [&](cudaStream_t stream) {
    short_spin(stream);
    cudaEventRecord(done, stream);
    while (cudaEventQuery(done) == cudaErrorNotReady) {
    }
  });
  cudaEventDestroy(done);
}

void ignored_driver_error(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) {
    short_spin(stream);
    perfband::card::driver().call("cuLaunchKernel", probes::spin_symbol(), 0U, 1U, 1U, 1U, 1U, 1U,
                                  0U, stream, nullptr, nullptr);
  });
}

void twice(benchmark::State& state) {
  plain(state);
  plain(state);
}

void never(benchmark::State&) {}

void gives_up(benchmark::State& state) { state.SkipWithError("needs another card"); }

void no_samples(benchmark::State& state) {
  Options options;
  options.samples = 0;
  measure(state, short_spin, options);
}

struct DecimalComma : std::numpunct<char> {
  char do_decimal_point() const override { return ','; }
  std::string do_grouping() const override { return "\3"; }
};

void in_another_locale(benchmark::State& state) {
  std::locale::global(std::locale(std::locale::classic(), new DecimalComma));
  plain(state);
  std::locale::global(std::locale::classic());
}

}  // namespace

PERFBAND_CUDA_BENCHMARK(templated<3000, 4000>);
PERFBAND_CUDA_BENCHMARK(own_label_and_counters);
PERFBAND_CUDA_BENCHMARK(counted_calls)->Arg(0)->Arg(1000);
PERFBAND_CUDA_BENCHMARK(reshaped);
PERFBAND_CUDA_BENCHMARK(in_another_locale);
PERFBAND_CUDA_BENCHMARK(on_default_stream);
PERFBAND_CUDA_BENCHMARK(many_launches);
PERFBAND_CUDA_BENCHMARK(polling);
PERFBAND_CUDA_BENCHMARK(ignored_driver_error);
PERFBAND_CUDA_BENCHMARK(twice)->Name("misuse/twice");
PERFBAND_CUDA_BENCHMARK(never)->Name("misuse/never");
PERFBAND_CUDA_BENCHMARK(gives_up)->Name("misuse/gives_up");
PERFBAND_CUDA_BENCHMARK(no_samples)->Name("misuse/no_samples");
PERFBAND_CUDA_BENCHMARK(plain)->Name("misuse/iterations")->Iterations(5);
PERFBAND_CUDA_BENCHMARK(plain)->Name("misuse/threads")->Threads(2);
BENCHMARK(plain)->Name("misuse/unregistered");
