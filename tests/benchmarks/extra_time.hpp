// Stands in for `state` in a benchmark's loop, and makes the loop take longer by an exact share.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>

extern const int extra_percent;

class WithExtraTime {
 public:
  using Clock = std::chrono::steady_clock;

  struct Iterator {
    benchmark::State::StateIterator place;
    benchmark::IterationCount left = 0;
    Clock::time_point start{};

    auto operator*() const { return *place; }
    void operator++() {
      ++place;
      --left;
    }
    bool operator!=(const Iterator& end) const {
      if (left == 0) spin_after(end.start);
      return place != end.place;
    }
  };

  explicit WithExtraTime(benchmark::State& state) : state_(state) {}
  Iterator begin() { return {state_.begin(), state_.max_iterations}; }
  Iterator end() { return {state_.end(), 0, Clock::now()}; }

 private:
  [[gnu::noinline]] static void spin_after(Clock::time_point start) {
    const auto end = start + (Clock::now() - start) * (100 + extra_percent) / 100;
    while (Clock::now() < end) {
    }
  }

  benchmark::State& state_;
};
