#include <chrono>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "batch.hpp"
#include "card.hpp"
#include "perfband/cuda.hpp"
#include "timer.hpp"

namespace perfband::cuda {
namespace detail {
namespace {

constexpr int fewest_samples = 3;
// A turn is short, so that both sides of a pair meet the card in the same state.
constexpr double turn_share_of_time = 0.02;

// Set while a registered function runs; measure() leaves its batch there.
thread_local std::optional<Batch>* running_case = nullptr;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool taking_turns() { return !setting("PERFBAND_TURNS").empty(); }

// The timer is the program's and not a case's, because CUPTI slows launches once it is attached:
// a case's event timings would depend on which cases had run before it.
std::string timer_name() {
  std::string name = setting("PERFBAND_CUDA_TIMER");
  if (name.empty()) return "cupti";
  if (name == "cupti" || name == "events" || name == "events-unblocked") return name;
  throw std::runtime_error("PERFBAND_CUDA_TIMER is '" + name +
                           "'; set it to cupti, events or events-unblocked");
}

void require_gpu() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  int driver_version = 0;
  cudaDriverGetVersion(&driver_version);
  if (status == cudaErrorInsufficientDriver && driver_version == 0) {
    throw std::runtime_error("there is no GPU: no NVIDIA driver is installed");
  }
  require(status, "looking for a GPU");
}

// An earlier case's failed call is no fault of this one, but its crash outlasts it.
void start_clean() {
  static bool started = false;
  cudaGetLastError();
  const cudaError_t status = cudaDeviceSynchronize();
  // CUDA gives this error for either cause. On "out of memory" the runner separates a pair.
  if (status == cudaErrorDevicesUnavailable) {
    throw std::runtime_error(
        "the GPU refused this process: its compute mode admits no more of them, or it is out of "
        "memory; nvidia-smi shows the mode and who is using it");
  }
  require(status, started ? "recovering from an earlier case" : "starting CUDA");
  started = true;
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  require(cudaDeviceGetAttribute(&value, attribute, 0), "reading a device attribute");
  return value;
}

// Asking the driver for a clock takes a millisecond or so, and the answer is fixed.
double peak_bandwidth() {
  static const double bytes_per_second = [] {
    const double transfers = 2 * 1e3 * device_attribute(cudaDevAttrMemoryClockRate);
    return transfers * device_attribute(cudaDevAttrGlobalMemoryBusWidth) / 8;
  }();
  return bytes_per_second;
}

const card::Monitor& monitor() {
  static const card::Monitor instance(card::device_uuid(0));
  return instance;
}

CardReading read_card() {
  return {monitor().clock_mhz(card::Monitor::Clock::sm), monitor().reasons(), monitor().processes(),
          monitor().clock_mhz(card::Monitor::Clock::memory)};
}

// A blocking stream, so that events also enclose what a body puts on the default stream.
Owned<cudaStream_t> make_stream() {
  cudaStream_t stream = nullptr;
  require(cudaStreamCreate(&stream), "creating a stream");
  return {stream, cudaStreamDestroy};
}

// Puts the GPU in the same state before each call of the body.
class Preparation {
 public:
  Preparation(const Options& options, cudaStream_t stream)
      : set_up_(options.set_up), stream_(stream) {
    if (options.cache == Cache::warm) return;
    // Twice the cache's size, because its replacement is not strictly by age.
    flush_bytes_ = 2 * static_cast<std::size_t>(device_attribute(cudaDevAttrL2CacheSize));
    void* memory = nullptr;
    require(cudaMalloc(&memory, flush_bytes_), "allocating the buffer that flushes the L2 cache");
    flush_memory_.reset(memory);
  }

  void run() const {
    if (set_up_) {
      set_up_(stream_);
      finish_work("Options::set_up");
    }
    if (flush_memory_) {
      require(cudaMemsetAsync(flush_memory_.get(), 0, flush_bytes_, stream_), "the L2 flush");
      finish_work("the L2 flush");
    }
  }

 private:
  const Launch& set_up_;
  cudaStream_t stream_;
  std::size_t flush_bytes_ = 0;
  Owned<void*> flush_memory_{nullptr, cudaFree};
};

class Deadline {
 public:
  explicit Deadline(double seconds)
      : seconds_(seconds * (taking_turns() ? turn_share_of_time : 1)) {}

  [[nodiscard]] bool passed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() >=
           seconds_;
  }

 private:
  double seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

void keep_records(const Batch& batch, const Timer& timer) {
  const std::string path = setting("PERFBAND_CUDA_RECORDS");
  if (path.empty()) return;
  std::ofstream file(path, std::ios::app);
  file << records_line(batch, timer.trace()) << std::flush;
  if (!file)
    throw std::runtime_error("cannot write '" + path + "', named by PERFBAND_CUDA_RECORDS");
}

Batch describe_batch(const Options& options) {
  Batch batch;
  batch.device = card::device_name(0);
  batch.timer = timer_name();
  batch.cache = options.cache == Cache::cold ? "cold" : "warm";
  batch.peak_bandwidth = peak_bandwidth();
  batch.nvml_absence = monitor().absence();
  batch.own_processes = taking_turns() ? 2 : 1;
  return batch;
}

Batch take_batch(const Launch& body, const Options& options) {
  Batch batch = describe_batch(options);
  const Owned<cudaStream_t> stream = make_stream();
  const Preparation preparation(options, stream.get());
  const std::function<void()> enqueue = [&] { body(stream.get()); };
  const auto warm_up = [&] {
    preparation.run();
    enqueue();
    finish_work("the body");
  };

  // The first call loads the body's kernels, which is slow and would deadlock behind a held stream.
  warm_up();
  // A turn is so short that the reading after it covers it.
  if (!taking_turns()) batch.readings.push_back(read_card());
  for (const Deadline end(options.warm_up_seconds); !end.passed();) warm_up();

  const std::unique_ptr<Timer> timer =
      batch.timer == "cupti" ? make_cupti_timer()
                             : make_event_timer(stream.get(), batch.timer == "events");
  const Deadline end(options.max_seconds);
  for (int i = 0; i < options.samples && (i < fewest_samples || !end.passed()); ++i) {
    preparation.run();
    timer->sample(enqueue);
    ++batch.samples;
  }
  batch.readings.push_back(read_card());
  try {
    batch.timing = timer->finish();
  } catch (const std::runtime_error&) {
    keep_records(batch, *timer);  // Refused records are those that one most wants to see.
    throw;
  }
  keep_records(batch, *timer);
  return batch;
}

void require_measurable(const benchmark::State& state, const Options& options) {
  if (running_case->has_value()) {
    throw std::logic_error("measure() was called twice; register a benchmark for each body");
  }
  if (state.max_iterations != 1) {
    throw std::logic_error("remove Iterations(): Options::samples sets the number of samples");
  }
  if (options.samples < 1) throw std::logic_error("Options::samples must be at least 1");
  finish_work("a CUDA call before measure()");
  int device = 0;
  require(cudaGetDevice(&device), "asking for the current device");
  if (device != 0) {
    throw std::logic_error("baselines belong to device 0; choose it with CUDA_VISIBLE_DEVICES");
  }
}

// Written after the user's function has returned, so that its own label or counters cannot undo it.
void publish(benchmark::State& state, const Batch& batch) {
  if (batch.timing.launches > 0) {
    state.counters["launches"] = static_cast<double>(batch.timing.launches);
    state.counters["gpu_span"] = batch.timing.span;
    state.counters["gpu_sum"] = batch.timing.sum;
  }
  if (!setting("PERFBAND_UNDER_RUNNER").empty()) state.SetLabel(label_for_runner(batch));
}

}  // namespace

void run_case(benchmark::State& state, const Function& function) {
  std::optional<Batch> batch;
  running_case = &batch;
  try {
    if (state.threads() != 1) throw std::logic_error("remove Threads(): one thread times the GPU");
    const bool tracing = timer_name() == "cupti";
    require_gpu();
    if (tracing) attach_cupti();
    start_clean();
    function(state);
    if (batch) {
      finish_work("a CUDA call after measure()");
      publish(state, *batch);
    } else {
      // If the function skipped itself, its own message stands.
      state.SkipWithError("the benchmark did not call perfband::cuda::measure()");
    }
  } catch (const std::exception& error) {
    state.SkipWithError(error.what());
  }
  running_case = nullptr;
}

}  // namespace detail

void require(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string(action) + " failed: " + cudaGetErrorString(status) + " (" +
                           cudaGetErrorName(status) + ")");
}

void measure(benchmark::State& state, const Launch& body, const Options& options) {
  if (detail::running_case == nullptr) {
    state.SkipWithError("register this benchmark with PERFBAND_CUDA_BENCHMARK, not BENCHMARK");
    return;
  }
  detail::require_measurable(state, options);
  std::optional<detail::Batch>& batch = *detail::running_case;
  for ([[maybe_unused]] auto iteration : state) {
    batch = detail::take_batch(body, options);
    state.SetIterationTime(batch->timing.seconds);
  }
  if (!batch) return;
  if (options.check) {
    const bool right = options.check();
    detail::finish_work("Options::check");
    if (!right)
      throw std::runtime_error("the correctness check failed, so the time does not count");
  }
  const auto rate = benchmark::Counter::kIsRate;
  const auto bytes = static_cast<double>(options.bytes);
  if (bytes > 0) state.counters["bytes_per_second"] = {bytes, rate};
  if (options.flops > 0) state.counters["flops"] = {options.flops, rate};
  state.SetLabel(detail::label_for_person(*batch));
}

}  // namespace perfband::cuda
