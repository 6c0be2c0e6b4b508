#include "timestamps.hpp"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace perfband::harness {

double TimestampBackend::seconds_in(std::uint64_t ticks) const {
  const auto [nanoseconds, valid_bits] = counter();
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - std::min(valid_bits, 64U));
  return static_cast<double>(ticks & mask) * nanoseconds * 1e-9;
}

void TimestampBackend::warm_up() {
  const auto [first, second] = stamps_around(Work::body);
  const double seconds = seconds_in(second - first);
  if (first != 0 && second != 0 && seconds > 0) {
    quickest_warm_up_ = std::min(quickest_warm_up_, seconds);
  }
}

void TimestampBackend::begin_batch() {
  samples_.clear();
  stamps_.clear();
  taken_ = 0;
}

// Nothing where the timestamps cannot be right.
std::optional<double> TimestampBackend::seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  const auto [first, second] = stamps_around(work);
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
  stamps_.insert(stamps_.end(), {first, second});

  const double seconds = seconds_in(second - first);
  if (waited.count() > seconds_in(~std::uint64_t{0})) {
    throw std::runtime_error("the body outlasts the device's timestamp counter; give it less work");
  }
  // A counter that went back, as some do when the card changes its power state, reads as huge.
  constexpr double slack_seconds = 0.01;
  if (first == 0 || second == 0) {
    spoiled_by_ = "the driver gave timestamps of 0, as some also do for an empty body";
  } else if (seconds > 2 * waited.count() + slack_seconds) {
    spoiled_by_ = "the timestamps gave a time far longer than the host waited";
  } else {
    return seconds;
  }
  return std::nullopt;
}

void TimestampBackend::sample() {
  ++taken_;
  if (const auto seconds = seconds_of(Work::body)) samples_.push_back(*seconds);
}

void TimestampBackend::end_batch(Batch& batch) {
  if (2 * samples_.size() <= taken_) throw LostSamples(spoiled_by_);
  if (samples_.size() < taken_) {
    batch.notes.push_back("some samples were left out, because " + spoiled_by_);
  }
  batch.samples = samples_.size();
  batch.timing.seconds = median_of(samples_);
  heed_rounding(batch);
  require_work();
}

void TimestampBackend::heed_rounding(Batch& batch) const {
  if (!are_rounded_by_dawn(stamps_)) return;
  constexpr double fewest_steps = 20;
  const std::string advice =
      "the timestamps come in steps of 65.5 us; with Dawn, turn off timestamp_quantization";
  batch.method.step = step_for_ticks(seconds_in(dawn_ticks));
  if (batch.timing.seconds < fewest_steps * batch.method.step) throw std::runtime_error(advice);
  batch.notes.push_back(advice);
}

// Nothing shows what a command buffer holds, so an empty body is known by its time. Delays only
// add, which makes the quickest of each kind the ones to compare. A rare pair of equal timestamps
// is the driver's doing.
void TimestampBackend::require_work() {
  constexpr int most_empty_samples = 10;
  constexpr double least_ratio = 1.5;
  double quickest = std::min(quickest_warm_up_, median_of(samples_));
  for (const double seconds : samples_) {
    if (seconds > 0) quickest = std::min(quickest, seconds);
  }
  bool has_timed_nothing = false;
  for (int taken = 0, outlasted = 0; taken < most_empty_samples; ++taken) {
    const auto empty = seconds_of(Work::nothing);
    if (!empty) continue;
    has_timed_nothing = true;
    // One quick empty body may be luck.
    if (quickest > least_ratio * *empty && ++outlasted == 2) return;
  }
  // A driver that gives an empty body no timestamps gave this one some.
  if (!has_timed_nothing) return;
  throw LostSamples(
      "the body took about as long as an empty one; record its work in what measure() passes to "
      "it, or give it more");
}

}  // namespace perfband::harness
