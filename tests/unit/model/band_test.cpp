#include "model/band.hpp"

#include <cmath>
#include <random>

#include "base/statistics.hpp"
#include "model/policy.hpp"
#include "support.hpp"

namespace perfband {

TEST(Band, OutsideMeansPastBothToleranceAndFloor) {
  EXPECT_EQ(locate(100, 105, {0.05}), Position::inside);
  EXPECT_EQ(locate(100, 105.1, {0.05}), Position::worse);
  EXPECT_EQ(locate(100, 109, {0.05, 10}), Position::inside);
  EXPECT_EQ(locate(100, 111, {0.05, 10}), Position::worse);
  EXPECT_EQ(locate(100, 95, {0.05}), Position::better);
  EXPECT_EQ(locate(105, 100, {0.05, 0, Better::higher}), Position::inside);
  EXPECT_EQ(locate(100, 95, {0.05, 0, Better::higher}), Position::worse);
}

TEST(Band, FromZeroOnlyTheFloorCounts) {
  EXPECT_EQ(locate(0, 0, {0.05}), Position::inside);
  EXPECT_EQ(locate(0, 3, {100}), Position::worse);
  EXPECT_EQ(locate(0, 3, {0.05, 3}), Position::inside);
  EXPECT_FALSE(relative_change(0, 3));
}

TEST(Band, AgreesWithTheDefinitionAndIsSymmetric) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> unit(0, 1);
  for (int trial = 0; trial < 20000; ++trial) {
    const double baseline = std::pow(10, 12 * unit(random) - 9);
    const double measured = baseline * (0.7 + 0.6 * unit(random));
    const Band band{0.2 * unit(random), baseline * 0.2 * unit(random)};
    const bool worse = measured / baseline - 1 > band.tolerance && measured - baseline > band.floor;
    ASSERT_EQ(locate(baseline, measured, band) == Position::worse, worse);
    ASSERT_EQ(locate(measured, baseline, band) == Position::better, worse);
    ASSERT_EQ(
        locate(measured, baseline, {band.tolerance, band.floor, Better::higher}) == Position::worse,
        worse);
  }
}

TEST(Policy, TheStricterOfTwoAppliesInEveryPart) {
  Policy loose;
  loose.tolerance = 0.2;
  loose.floor = 5e-6;
  loose.advisory = true;
  Policy tight;
  tight.metrics["bytes"] = {};
  for (const Policy& both : {stricter(loose, tight, 1.1e-6), stricter(tight, loose, 1.1e-6)}) {
    EXPECT_TRUE(both == tight);
  }
}

TEST(Statistics, QuantilesAndIntervals) {
  EXPECT_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_THROW(median({}), std::invalid_argument);
  EXPECT_EQ(quietest_block({9, 1, 9, 5, 6, 7, 2}, 3), 6);
  // The textbook 95% interval for the median of 20 values is the 6th to the 15th.
  std::vector<double> values;
  for (int value = 1; value <= 20; ++value) values.push_back(value);
  EXPECT_EQ(quantile_interval(values, 0.5).low, 6);
  EXPECT_EQ(quantile_interval(values, 0.5).high, 15);
}

}  // namespace perfband
