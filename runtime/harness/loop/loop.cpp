#include "loop.hpp"

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <locale>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "pace.hpp"

namespace perfband::harness {
namespace {

constexpr int most_attempts = 3;

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct RunningCase {
  Stopwatch since_start;
  std::optional<Batch> batch;
};
thread_local RunningCase* running_case = nullptr;

std::optional<double> turn_seconds() {
  const std::string text = setting("PERFBAND_GPU_TURN_MS");
  double milliseconds = default_turn_seconds * 1e3;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  if (!text.empty() && !(stream >> milliseconds && (stream >> std::ws).eof() && milliseconds > 0 &&
                         milliseconds <= 1000)) {
    throw std::runtime_error("PERFBAND_GPU_TURN_MS is '" + text +
                             "'; set it to a number above 0 and up to 1000");
  }
  return is_taking_turns() ? std::optional(milliseconds * 1e-3) : std::nullopt;
}

void prepare(Backend& backend, const Plan& plan) {
  if (plan.set_up) {
    plan.set_up();
    backend.wait("Options::set_up");
  }
  backend.prepare_cache();
}

Batch sample_batch(Backend& backend, const Plan& plan, const Pace& pace) {
  Batch batch;
  batch.method = backend.method();
  backend.begin_batch();
  for (const Stopwatch watch; !pace.has_enough(static_cast<int>(batch.samples), watch.seconds());) {
    prepare(backend, plan);
    backend.sample();
    ++batch.samples;
  }
  backend.end_batch(batch);
  return batch;
}

Batch sample_until_whole(Backend& backend, const Plan& plan, const Pace& pace) {
  for (int attempt = 1;; ++attempt) {
    try {
      Batch batch = sample_batch(backend, plan, pace);
      if (attempt > 1) batch.notes.emplace_back("the timer lost samples, so they were taken again");
      return batch;
    } catch (const SampleAgain&) {
      --attempt;
    } catch (const LostSamples& loss) {
      if (attempt < most_attempts) continue;
      throw std::runtime_error("in each of " + std::to_string(attempt) + " tries, " + loss.what());
    }
  }
}

Batch take_batch(Backend& backend, const Plan& plan) {
  const Pace pace{plan.samples, plan.max_seconds, plan.warm_up_seconds, turn_seconds()};
  const auto warm_up = [&] {
    prepare(backend, plan);
    backend.warm_up();
  };
  // The first call loads or compiles the body's kernels, so it is no part of the warm-up's time.
  warm_up();
  // By now a process's first case has also paid for the driver, the device and any library.
  static bool started = false;
  const double start_up = std::exchange(started, true) ? 0 : running_case->since_start.seconds();
  const Stopwatch watch;
  for (int calls = 0; !pace.is_warm(calls, watch.seconds()); ++calls) warm_up();

  Batch batch = sample_until_whole(backend, plan, pace);
  if (!std::isfinite(batch.timing.seconds) || batch.timing.seconds <= 0) {
    throw std::runtime_error("the timer measured no time, so the body ran nothing that it can see");
  }
  batch.start_up_seconds = start_up;
  return batch;
}

void require_measurable(const benchmark::State& state, const Plan& plan) {
  if (running_case->batch) {
    throw std::logic_error("measure() was called twice; register a benchmark for each body");
  }
  if (state.max_iterations != 1) {
    throw std::logic_error("remove Iterations(): Options::samples sets the number of samples");
  }
  if (plan.samples < 1) throw std::logic_error("Options::samples must be at least 1");
}

// Written after the user's function has returned, so that its own label or counters cannot undo it.
void publish(benchmark::State& state, const Batch& batch) {
  if (batch.timing.launches > 0) {
    state.counters["launches"] = batch.timing.launches;
    state.counters["gpu_span"] = batch.timing.span;
    state.counters["gpu_sum"] = batch.timing.sum;
  }
  if (is_under_runner()) state.SetLabel(label_for_runner(batch));
}

}  // namespace

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_under_runner() { return !setting("PERFBAND_UNDER_RUNNER").empty(); }
bool is_taking_turns() { return !setting("PERFBAND_TURNS").empty(); }

void run_case(const Api& api, benchmark::State& state, const detail::Function& function) {
  RunningCase running;
  running_case = &running;
  try {
    if (state.threads() != 1) throw std::logic_error("remove Threads(): one thread times the GPU");
    if (api.before_case != nullptr) api.before_case();
    function(state);
    if (running.batch) {
      if (api.after_case != nullptr) api.after_case();
      publish(state, *running.batch);
    } else {
      // If the function skipped itself, its own message stands.
      state.SkipWithError(("the benchmark did not call " + std::string(api.measure)).c_str());
    }
  } catch (const std::exception& error) {
    state.SkipWithError(error.what());
  }
  running_case = nullptr;
}

bool is_in_case(const Api& api, benchmark::State& state) {
  if (running_case != nullptr) return true;
  state.SkipWithError(
      ("register this benchmark with " + std::string(api.macro) + ", not BENCHMARK").c_str());
  return false;
}

void measure(benchmark::State& state, Backend& backend, const Plan& plan) {
  require_measurable(state, plan);
  std::optional<Batch>& batch = running_case->batch;
  for ([[maybe_unused]] auto iteration : state) {
    batch = take_batch(backend, plan);
    state.SetIterationTime(batch->timing.seconds);
  }
  if (!batch) return;
  if (plan.check) {
    const bool right = plan.check();
    backend.wait("Options::check");
    if (!right) {
      throw std::runtime_error("the correctness check failed, so the time does not count");
    }
  }
  const auto rate = benchmark::Counter::kIsRate;
  if (plan.bytes > 0) state.counters["bytes_per_second"] = {static_cast<double>(plan.bytes), rate};
  if (plan.flops > 0) state.counters["flops"] = {plan.flops, rate};
  state.SetLabel(label_for_person(*batch));
}

}  // namespace perfband::harness
