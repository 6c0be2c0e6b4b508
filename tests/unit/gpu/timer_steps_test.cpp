#include "harness/loop/timer_steps.hpp"

#include <gmock/gmock.h>

namespace perfband::harness {

TEST(TimerSteps, FloatMillisecondsGrowCoarser) {
  const auto stamps_after = [](float milliseconds) {
    std::vector<std::uint64_t> stamps;
    for (const float later : {0.013F, 0.171F, 0.209F}) {
      stamps.push_back(static_cast<std::uint64_t>((milliseconds + later) * 1e6));
    }
    return stamps;
  };
  EXPECT_EQ(step_for_ticks(float_tick_seconds(stamps_after(2000))), event_step);
  EXPECT_NEAR(float_tick_seconds(stamps_after(17000)), 1.95e-6, 0.01e-6);
  EXPECT_NEAR(float_tick_seconds(stamps_after(66000)), 7.81e-6, 0.01e-6);
  EXPECT_EQ(float_tick_seconds({66'000'013'104, 66'000'171'232}), 0);
}

TEST(TimerSteps, DawnsRoundingShowsInEveryStamp) {
  EXPECT_TRUE(are_rounded_by_dawn({65536, 0, 5 * dawn_ticks}));
  EXPECT_FALSE(are_rounded_by_dawn({65536, 66560}));
  EXPECT_FALSE(are_rounded_by_dawn({0, 0}));
}

}  // namespace perfband::harness
