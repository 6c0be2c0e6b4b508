// SYCL as a back end of the measuring loop.
#include <algorithm>
#include <cstdint>
#include <stdexcept>

#include "../loop/loop.hpp"
#include "../loop/own_device.hpp"
#include "../loop/timer_steps.hpp"
#include "perfband/sycl.hpp"

namespace perfband::sycl {
namespace {

namespace info = ::sycl::info;

void require_any_device() {
  if (::sycl::device::get_devices().empty()) no_device("the SYCL runtime finds no device");
}

constexpr harness::Api sycl_api{"perfband::sycl::measure()", "PERFBAND_SYCL_BENCHMARK",
                                require_any_device};

// Its start and end, in nanoseconds.
std::pair<std::uint64_t, std::uint64_t> interval_of(const ::sycl::event& event) {
  try {
    return {event.get_profiling_info<info::event_profiling::command_start>(),
            event.get_profiling_info<info::event_profiling::command_end>()};
  } catch (const ::sycl::exception& error) {
    throw std::runtime_error(
        std::string("the body returned an event with no timestamps; return those of the commands "
                    "that it submitted to the given queue (") +
        error.what() + ")");
  }
}

// It adds their timestamps to `stamps`.
harness::Timing timing_of(const std::vector<::sycl::event>& events,
                          std::vector<std::uint64_t>& stamps) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> intervals(events.size());
  std::transform(events.begin(), events.end(), intervals.begin(), interval_of);
  std::sort(intervals.begin(), intervals.end());
  const auto seconds = [](std::uint64_t from, std::uint64_t to) {
    return to > from ? static_cast<double>(to - from) * 1e-9 : 0;
  };
  harness::Timing timing;
  std::uint64_t covered_until = 0;
  for (const auto& [start, end] : intervals) {
    if (end < start) throw harness::LostSamples("an event ended before it started");
    timing.seconds += seconds(std::max(start, covered_until), end);
    timing.sum += seconds(start, end);
    stamps.insert(stamps.end(), {start, end});
    covered_until = std::max(covered_until, end);
  }
  timing.span = seconds(intervals.front().first, covered_until);
  timing.launches = static_cast<double>(events.size());
  return timing;
}

class SyclBackend final : public harness::Backend {
 public:
  SyclBackend(::sycl::queue& queue, const Submit& body) : queue_(queue), body_(body) {
    const ::sycl::device device = queue_.get_device();
    name_ = device.get_info<info::device::name>();
    name_.erase(name_.find_last_not_of(' ') + 1);  // A processor's name may be padded.
    harness::declare_device(
        {name_, device.get_info<info::device::driver_version>(), device.is_cpu()});
    if (!queue_.has_property<::sycl::property::queue::enable_profiling>()) {
      throw std::runtime_error(
          "the queue has no timestamps; make it with sycl::property::queue::enable_profiling");
    }
    wait("the work before measure()");
  }

  [[nodiscard]] harness::Method method() const override {
    return {name_, "sycl-events", "warm", harness::event_step};
  }

  void wait(const char* action) override {
    try {
      queue_.wait_and_throw();
    } catch (const ::sycl::exception& error) {
      throw std::runtime_error(std::string(action) + " failed: " + error.what());
    }
  }

  void warm_up() override { run_body(); }
  void begin_batch() override {
    samples_.clear();
    stamps_.clear();
  }
  void sample() override { samples_.push_back(timing_of(run_body(), stamps_)); }

  void end_batch(harness::Batch& batch) override {
    using harness::Timing;
    for (const auto figure : {&Timing::seconds, &Timing::span, &Timing::sum, &Timing::launches}) {
      std::vector<double> values;
      values.reserve(samples_.size());
      for (const Timing& each : samples_) {
        if (each.launches != samples_.front().launches) {
          throw std::runtime_error(
              "the number of events differs between samples, so a median would hide some; make "
              "every call of the body do the same work");
        }
        values.push_back(each.*figure);
      }
      batch.timing.*figure = harness::median_of(values);
    }
    batch.method.step = harness::step_for_ticks(harness::float_tick_seconds(stamps_));
    if (batch.method.step > std::max(harness::event_step, 0.01 * batch.timing.seconds)) {
      batch.notes.emplace_back(
          "this SYCL driver's timestamps get coarser as a process ages; put short cases first, or "
          "in a test of their own");
    }
  }

 private:
  std::vector<::sycl::event> run_body() {
    std::vector<::sycl::event> events = body_(queue_);
    wait("the body");
    ::sycl::event::wait_and_throw(events);  // Some may be another queue's.
    if (events.empty()) {
      throw std::runtime_error("the body is empty: it returned no event; return each command's");
    }
    return events;
  }

  ::sycl::queue& queue_;
  const Submit& body_;
  std::string name_;
  std::vector<harness::Timing> samples_;
  std::vector<std::uint64_t> stamps_;
};

}  // namespace

void detail::run_case(benchmark::State& state, const perfband::detail::Function& function) {
  harness::run_case(sycl_api, state, function);
}

void measure(benchmark::State& state, ::sycl::queue& queue, const Submit& body,
             const Options& options) {
  if (!harness::is_in_case(sycl_api, state)) return;
  SyclBackend backend(queue, body);
  harness::Plan plan = harness::plan_of(options);
  if (options.set_up) plan.set_up = [&] { options.set_up(queue); };
  harness::measure(state, backend, plan);
}

void measure(benchmark::State& state, ::sycl::queue& queue,
             const std::function<::sycl::event(::sycl::queue&)>& body, const Options& options) {
  const Submit all = [&](::sycl::queue& given) { return std::vector{body(given)}; };
  measure(state, queue, all, options);
}

}  // namespace perfband::sycl
