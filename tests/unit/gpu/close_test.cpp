#include "include/perfband/close.hpp"

#include <gmock/gmock.h>

#include <array>
#include <vector>

namespace perfband {
namespace {

std::string difference(const std::vector<float>& actual, const std::vector<double>& expected,
                       Tolerance tolerance = {}) {
  try {
    return require_close(actual, expected, tolerance) ? "" : "false";
  } catch (const std::runtime_error& error) {
    return error.what();
  }
}

}  // namespace

TEST(RequireClose, AllowsBothTolerances) {
  EXPECT_EQ(difference({0.1F, INFINITY}, {0.1, INFINITY}), "");
  EXPECT_EQ(difference({101, 0.5}, {100, 0}, {0.01, 0.5}), "");
  EXPECT_TRUE(require_close(std::array{1, 2}, std::vector{1.0, 2.0}));
}

TEST(RequireClose, SaysWhereTheyDiffer) {
  EXPECT_EQ(
      difference({1, 2.5, 3, 9}, {1, 2, 3, 4}),
      "the correctness check failed for 2 of 4 values: [1] is 2.5 and not 2, and at worst [3] "
      "is 9 and not 4");
  EXPECT_THAT(difference({2, NAN, 9}, {1, NAN, 1}), testing::HasSubstr("at worst [1] is nan"));
  EXPECT_THAT(difference({1}, {INFINITY}), testing::HasSubstr("1 of 1"));
  EXPECT_THAT(difference({1}, {1, 2}), testing::HasSubstr("1 values to compare with 2"));
  EXPECT_NE(difference({}, {}), "");
}

}  // namespace perfband
