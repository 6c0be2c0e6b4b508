// Ways to use and misuse the harness's interface, for tests/e2e/test_gpu_harness.py.
#include <algorithm>
#include <cstdlib>
#include <locale>
#include <set>
#include <type_traits>
#include <vector>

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

void after_reset(benchmark::State& state) {
  cudaDeviceReset();
  plain(state);
}

template <typename Value, typename Tile>
void typed(benchmark::State& state) {
  const bool by_rows = perfband::axis_text(state, "layout") == "row";
  state.counters = {{"size", sizeof(Value)},
                    {"tile", Tile::value},
                    {"by_rows", by_rows},
                    {"n", perfband::axis_number(state, "n")},
                    {"first", state.range(0)}};
  plain(state);
}

void shaped(benchmark::State& state) {
  for (const char* name : {"M", "N", "batch"})
    state.counters[name] = static_cast<double>(perfband::axis_number(state, name));
  state.counters["density"] = perfband::axis_float(state, "density");
  plain(state);
}

void wrong_values(benchmark::State& state) {
  Options options;
  options.check = [] { return perfband::require_close(std::vector{1, 5}, std::vector{1, 2}); };
  measure(state, short_spin, options);
}

void wrong_axis(benchmark::State& state) { perfband::axis_number(state, "size"); }

struct Cublas {};
struct Warp {};
struct Naive {};

// FAKE_CUDA_SCALE would move a case and its reference alike, so PROBE_WARP_NS moves one kernel.
template <typename Value, typename Kernel>
void gemm(benchmark::State& state) {
  const char* warp = std::getenv("PROBE_WARP_NS");
  const int unit = std::is_same_v<Kernel, Cublas>  ? 1000
                   : std::is_same_v<Kernel, Naive> ? 4000
                   : warp == nullptr               ? 2000
                                                   : std::stoi(warp);
  const auto nanoseconds = unit * sizeof(Value) * perfband::axis_number(state, "n") / 16;
  measure(state, [&](cudaStream_t stream) { probes::spin(nanoseconds - 1000, stream); });
}

// The copies hold the source, and the check sees the one that the last call was given.
void rotating_copies(benchmark::State& state) {
  const std::vector<char> source(1000, 7);
  const perfband::cuda::RotatingBuffer buffer(source.data(), source.size());
  std::set<void*> seen;
  void* last = nullptr;
  Options options;
  options.cache = perfband::cuda::Cache::rotating;
  options.samples = 300;
  options.max_seconds = 1000;
  options.check = [&] {
    std::vector<char> copy(source.size());
    return buffer.get() == last && std::all_of(seen.begin(), seen.end(), [&](void* address) {
             cudaMemcpy(copy.data(), address, copy.size(), cudaMemcpyDeviceToHost);
             return copy == source;
           });
  };
  measure(
      state,
      [&](cudaStream_t stream) {
        seen.insert(last = buffer.get());
        short_spin(stream);
      },
      options);
  state.counters["copies"] = static_cast<double>(seen.size());
}

perfband::detail::Function in_mode(perfband::cuda::Cache cache, int graph_calls,
                                   const perfband::cuda::Launch& body = short_spin) {
  return [=](benchmark::State& state) {
    Options options;
    options.cache = cache;
    options.graph_calls = graph_calls;
    measure(state, body, options);
  };
}

void waiting_spin(cudaStream_t stream) {
  short_spin(stream);
  cudaStreamSynchronize(stream);
}

void partly_elsewhere(cudaStream_t stream) {
  short_spin(stream);
  cudaStream_t other = nullptr;
  cudaStreamCreate(&other);
  short_spin(other);
  cudaStreamDestroy(other);
}

const bool modes_registered = [] {
  using perfband::cuda::Cache;
  using perfband::cuda::register_benchmark;
  register_benchmark("bad_mode/no_buffer", in_mode(Cache::rotating, 0));
  register_benchmark("bad_mode/cold_graph", in_mode(Cache::cold, 10));
  register_benchmark("bad_mode/huge_graph", in_mode(Cache::warm, 1000000));
  register_benchmark("bad_mode/waiting_graph", in_mode(Cache::warm, 10, waiting_spin));
  register_benchmark("bad_mode/empty_graph", in_mode(Cache::warm, 10, [](cudaStream_t) {}));
  register_benchmark("bad_mode/partial_graph", in_mode(Cache::warm, 10, partly_elsewhere));
  return true;
}();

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
PERFBAND_CUDA_BENCHMARK(after_reset);
PERFBAND_CUDA_BENCHMARK(rotating_copies);
PERFBAND_CUDA_TYPED_FAMILY(typed, PERFBAND_TYPES(char, std::pair<int, int>),
                           PERFBAND_CONSTANTS(1 << 4))
    .axis("m", {1})
    .axis("layout", {"row", "column"})
    .axis("n", {64});
PERFBAND_CUDA_TYPED_FAMILY(gemm, PERFBAND_TYPES(float, short), PERFBAND_TYPES(Naive, Warp, Cublas))
    .axis("n", {64, 256});
PERFBAND_CUDA_FAMILY(shaped)
    .shapes({"M", "N"}, {{64, 8}, {128, 32}})
    .float_axis("density", {0.1, 1})
    .axis("batch", perfband::powers_of_two(1, 4, 2));
PERFBAND_CUDA_BENCHMARK(wrong_values);
PERFBAND_CUDA_FAMILY(wrong_axis).axis("n", {1});
PERFBAND_CUDA_BENCHMARK(twice)->Name("misuse/twice");
PERFBAND_CUDA_BENCHMARK(never)->Name("misuse/never");
PERFBAND_CUDA_BENCHMARK(gives_up)->Name("misuse/gives_up");
PERFBAND_CUDA_BENCHMARK(no_samples)->Name("misuse/no_samples");
PERFBAND_CUDA_BENCHMARK(plain)->Name("misuse/iterations")->Iterations(5);
PERFBAND_CUDA_BENCHMARK(plain)->Name("misuse/threads")->Threads(2);
BENCHMARK(plain)->Name("misuse/unregistered");
