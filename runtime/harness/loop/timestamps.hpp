// A back end for the APIs that write a timestamp before and after the body.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "loop.hpp"
#include "timer_steps.hpp"

namespace perfband::harness {

using Stamps = std::array<std::uint64_t, 2>;

struct TickCounter {
  double nanoseconds = 1;  ///< Of one tick.
  unsigned valid_bits = 64;
};

class TimestampBackend : public Backend {
 public:
  void warm_up() final;
  void begin_batch() final;
  void sample() final;
  void end_batch(Batch& batch) final;

 protected:
  enum class Work { body, nothing };

  /// Runs the work and waits for it.
  virtual Stamps stamps_around(Work work) = 0;
  [[nodiscard]] virtual TickCounter counter() const = 0;
  [[nodiscard]] double step() const { return step_for_ticks(seconds_in(1)); }

 private:
  [[nodiscard]] double seconds_in(std::uint64_t ticks) const;
  std::optional<double> seconds_of(Work work);
  void heed_rounding(Batch& batch) const;
  void require_work();

  std::vector<double> samples_;
  std::size_t taken_ = 0;  // Spoiled samples too.
  std::string spoiled_by_;
  std::vector<std::uint64_t> stamps_;
  double quickest_warm_up_ = HUGE_VAL;
};

}  // namespace perfband::harness
