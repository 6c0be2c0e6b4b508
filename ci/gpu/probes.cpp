// Workloads whose right answer is known. ci/gpu/timers.py holds the answers.
#include <array>
#include <chrono>
#include <memory>
#include <thread>

#include "allocate.hpp"
#include "card.hpp"

namespace probes {
namespace {

using perfband::cuda::measure;
using perfband::cuda::Options;
using perfband::cuda::require;

constexpr Amount microsecond = 1000;

void spin_100_us(cudaStream_t stream) { spin(100 * microsecond, stream); }

void known_time(benchmark::State& state) {
  measure(state, [&](cudaStream_t stream) { spin(state.range(0) * microsecond, stream); });
}

void many_blocks(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) { spin(0, stream, 20000, 32); });
}

void several_kinds(benchmark::State& state) {
  const auto from = allocate(256), to = allocate(256);
  measure(state, [&](cudaStream_t stream) {
    spin(600 * microsecond, stream);
    require(cudaMemsetAsync(from.get(), 0, 1024, stream));
    require(cudaMemcpyAsync(to.get(), from.get(), 1024, cudaMemcpyDeviceToDevice, stream));
    spin(400 * microsecond, stream);
  });
}

void overlapping_streams(benchmark::State& state) {
  cudaStream_t side = nullptr;
  cudaEvent_t fork = nullptr, join = nullptr;
  require(cudaStreamCreate(&side));
  require(cudaEventCreate(&fork));
  require(cudaEventCreate(&join));
  measure(state, [&](cudaStream_t stream) {
    require(cudaEventRecord(fork, stream));
    require(cudaStreamWaitEvent(side, fork));
    spin(1000 * microsecond, stream);
    spin(1000 * microsecond, side);
    require(cudaEventRecord(join, side));
    require(cudaStreamWaitEvent(stream, join));
  });
  require(cudaEventDestroy(join));
  require(cudaEventDestroy(fork));
  require(cudaStreamDestroy(side));
}

// An argument of 1 makes the stream wait for the given one.
void non_blocking_stream(benchmark::State& state) {
  cudaStream_t side = nullptr;
  cudaEvent_t fork = nullptr;
  require(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
  require(cudaEventCreate(&fork));
  measure(state, [&](cudaStream_t stream) {
    if (state.range(0) == 1) {
      require(cudaEventRecord(fork, stream));
      require(cudaStreamWaitEvent(side, fork));
    }
    for (int i = 0; i < 5; ++i) spin_100_us(side);
  });
  require(cudaEventDestroy(fork));
  require(cudaStreamDestroy(side));
}

void graph(benchmark::State& state) {
  cudaStream_t recorder = nullptr;
  cudaGraph_t recorded = nullptr;
  cudaGraphExec_t executable = nullptr;
  require(cudaStreamCreate(&recorder));
  require(cudaStreamBeginCapture(recorder, cudaStreamCaptureModeGlobal));
  for (int node = 0; node < 3; ++node) spin_100_us(recorder);
  require(cudaStreamEndCapture(recorder, &recorded));
  require(cudaGraphInstantiate(&executable, recorded, 0));
  measure(state, [&](cudaStream_t stream) { require(cudaGraphLaunch(executable, stream)); });
  require(cudaGraphExecDestroy(executable));
  require(cudaGraphDestroy(recorded));
  require(cudaStreamDestroy(recorder));
}

void driver_launch(benchmark::State& state) {
  cudaFunction_t function = nullptr;
  require(cudaGetFuncBySymbol(&function, spin_symbol()));
  Amount nanoseconds = 100 * microsecond;
  std::array<void*, 1> arguments{&nanoseconds};
  measure(state, [&](cudaStream_t stream) {
    const int status =
        perfband::card::driver().call("cuLaunchKernel", function, 1U, 1U, 1U, 1U, 1U, 1U, 0U,
                                      stream, arguments.data(), static_cast<void**>(nullptr));
    require(static_cast<cudaError_t>(status), "cuLaunchKernel");
  });
}

void synchronising(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) {
    spin_100_us(stream);
    require(cudaStreamSynchronize(stream));
    spin_100_us(stream);
  });
}

void with_set_up(benchmark::State& state) {
  Options options;
  options.set_up = [](cudaStream_t stream) { spin(500 * microsecond, stream); };
  measure(state, spin_100_us, options);
}

// The host takes longer to launch one of these than the GPU to run it.
void short_launches(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) {
    for (int i = 0; i < 10; ++i) {
      spin(microsecond, stream);
      const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(20);
      while (std::chrono::steady_clock::now() < until) {
      }
    }
  });
}

void with_local_array(benchmark::State& state) {
  const auto out = allocate(1);
  measure(state, [&](cudaStream_t stream) { local_array(7, out.get(), stream); });
}

void in_graph(benchmark::State& state) {
  Options options;
  options.cache = perfband::cuda::Cache::warm;
  options.graph_calls = 100;
  measure(
      state, [&](cudaStream_t stream) { spin(state.range(0) * microsecond, stream); }, options);
}

#if CUDART_VERSION >= 12040
// Ten passes of 100 us, of which CUPTI is reported to trace one.
void graph_loop(benchmark::State& state) {
  const auto calls = allocate(2);
  require(cudaMemset(calls.get(), 0, sizeof(Amount)));
  cudaGraph_t outer = nullptr, inner = nullptr;
  cudaGraphNodeParams loop{};
  loop.type = cudaGraphNodeTypeConditional;
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  require(cudaGraphCreate(&outer, 0));
  require(cudaGraphConditionalHandleCreate(&loop.conditional.handle, outer, 1,
                                           cudaGraphCondAssignDefault));
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  require(cudaGraphAddNode(&node, outer, nullptr, nullptr, 0, &loop));
#else
  require(cudaGraphAddNode(&node, outer, nullptr, 0, &loop));
#endif
  cudaStream_t recorder = nullptr;
  require(cudaStreamCreate(&recorder));
  require(cudaStreamBeginCaptureToGraph(recorder, loop.conditional.phGraph_out[0], nullptr, nullptr,
                                        0, cudaStreamCaptureModeGlobal));
  spin_100_us(recorder);
  count_down(10, reinterpret_cast<Amount*>(calls.get()), loop.conditional.handle, recorder);
  require(cudaStreamEndCapture(recorder, &inner));
  require(cudaStreamDestroy(recorder));
  cudaGraphExec_t executable = nullptr;
  require(cudaGraphInstantiate(&executable, outer, 0));
  require(cudaGraphDestroy(outer));
  const std::shared_ptr<CUgraphExec_st> owner(executable, cudaGraphExecDestroy);
  measure(state, [&](cudaStream_t stream) { require(cudaGraphLaunch(executable, stream)); });
}
#endif

void other_thread(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) {
    spin_100_us(stream);
    std::thread(spin_100_us, stream).join();
  });
}

void no_work(benchmark::State& state) {
  measure(state, [](cudaStream_t) {});
}

void varying_work(benchmark::State& state) {
  int calls = 0;
  measure(state, [&](cudaStream_t stream) {
    spin_100_us(stream);
    if (++calls % 2 == 0) spin_100_us(stream);
  });
}

void bad_launch(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) { spin(0, stream, 1, 4096); });
}

void hidden_bad_launch(benchmark::State& state) {
  measure(state, [](cudaStream_t stream) {
    spin_100_us(stream);
    spin(0, stream, 1, 4096);
    cudaGetLastError();
  });
}

void wrong_answer(benchmark::State& state) {
  Options options;
  options.check = [] { return false; };
  measure(state, spin_100_us, options);
}

void unchecked_allocation(benchmark::State& state) {
  void* memory = nullptr;
  cudaMalloc(&memory, std::size_t{1} << 42);
  measure(state, spin_100_us);
}

void crash(benchmark::State& state) { measure(state, write_to_null); }

const bool registered = [] {
  using perfband::cuda::register_benchmark;
  register_benchmark("spin", known_time)->Arg(0)->Arg(2)->RangeMultiplier(10)->Range(10, 10000);
  register_benchmark("many_blocks", many_blocks);
  register_benchmark("workload/several_kinds", several_kinds);
  register_benchmark("workload/overlapping_streams", overlapping_streams);
  register_benchmark("workload/non_blocking", non_blocking_stream)->Arg(0)->Arg(1);
  register_benchmark("workload/graph", graph);
  register_benchmark("workload/driver_launch", driver_launch);
  register_benchmark("workload/synchronising", synchronising);
  register_benchmark("workload/with_set_up", with_set_up);
  register_benchmark("short_launches", short_launches);
  register_benchmark("local_array", with_local_array);
  register_benchmark("in_graph", in_graph)->Arg(0)->Arg(2);
#if CUDART_VERSION >= 12040
  register_benchmark("graph_loop", graph_loop);
#endif
  register_benchmark("refused/other_thread", other_thread);
  register_benchmark("refused/no_work", no_work);
  register_benchmark("refused/varying_work", varying_work);
  register_benchmark("refused/bad_launch", bad_launch);
  register_benchmark("refused/hidden_bad_launch", hidden_bad_launch);
  register_benchmark("refused/wrong_answer", wrong_answer);
  register_benchmark("refused/unchecked_allocation", unchecked_allocation);
  register_benchmark("refused/crash", crash);  // Last, because CUDA is unusable after it.
  return true;
}();

}  // namespace
}  // namespace probes
