#include "report/breakdown.hpp"

#include <gmock/gmock.h>

namespace perfband {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Breakdown, PutsTheLargestLossFirst) {
  const std::vector<Activity> before{{"reduce", 40e-6, 1, {{"registers", "32"}, {"grid", "8"}}},
                                     {"reduce_final", 2e-6, 1, {}},
                                     {"steady", 10e-6, 1, {}},
                                     {"[memset]", 1e-6, 1, {}}};
  const std::vector<Activity> after{{"reduce", 42e-6, 1, {{"registers", "40"}, {"grid", "8"}}},
                                    {"reduce_final", 6e-6, 3, {}},
                                    {"steady", 10.1e-6, 1, {}},
                                    {"[copy to host]", 3e-6, 2, {}}};
  EXPECT_THAT(explain_breakdown(before, after),
              ElementsAre("reduce_final: 1 launch to 3; 2.000 us to 6.000 us (+200.0%)",
                          "[copy to host]: new, 2 launches taking 3.000 us",
                          "reduce: registers 32 to 40; 40.00 us to 42.00 us (+5.0%)",
                          "[memset]: gone, 1 launch taking 1.000 us"));
}

TEST(Breakdown, SaysWhenOnlyTheTimeChanged) {
  EXPECT_THAT(explain_breakdown({{"k", 10e-6, 1, {}}}, {{"k", 12e-6, 1, {}}}),
              ElementsAre("k: 10.00 us to 12.00 us (+20.0%), launched as before"));
}

TEST(Breakdown, SaysNothingOfEqualOrUnknownWork) {
  const std::vector<Activity> work{{"k", 10e-6, 1, {{"grid", "8"}}}};
  EXPECT_THAT(explain_breakdown(work, work), IsEmpty());
  EXPECT_THAT(explain_breakdown({}, work), IsEmpty());
  EXPECT_THAT(explain_breakdown(work, {}), IsEmpty());
}

TEST(Breakdown, CountsWhatItLeavesOut) {
  std::vector<Activity> after;
  after.reserve(20);
  for (int i = 0; i < 20; ++i) after.push_back({"k" + std::to_string(i), 1e-6, 1, {}});
  const auto lines = explain_breakdown({after[0]}, after);
  ASSERT_EQ(lines.size(), 9U);
  EXPECT_EQ(lines.back(), "and 11 more changes: 11.00 us more in all");
}

TEST(Breakdown, AmongHundredsOfKernelsTheLargestGainShowsAndSmallLossesAddUp) {
  std::vector<Activity> before, after;
  for (int i = 0; i < 300; ++i) {
    before.push_back({"k" + std::to_string(i), 10e-6, 1, {}});
    after.push_back({"k" + std::to_string(i), 11e-6, 1, {}});
  }
  EXPECT_THAT(explain_breakdown(before, after),
              ElementsAre("300 small changes: 300.0 us more in all"));
  for (Activity& activity : after) activity.count = 2;
  before.push_back({"fused", 100e-6, 1, {}});
  const auto lines = explain_breakdown(before, after);
  ASSERT_EQ(lines.size(), 9U);
  EXPECT_EQ(lines[7], "fused: gone, 1 launch taking 100.0 us");
}

}  // namespace
}  // namespace perfband
