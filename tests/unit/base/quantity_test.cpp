#include "base/quantity.hpp"

#include <cmath>
#include <random>

#include "support.hpp"

namespace perfband {

TEST(Quantity, ReadsTimesAsPeopleTypeThem) {
  for (const char* text : {"6.2us", "6.2 us", " 6.2  us ", "6.2 \u00b5s", "6.2\u03bcs",
                           "6.2\u00a0us", "6200 ns", "0.0062ms", "6.2e-6 s", "+6.2 us"}) {
    EXPECT_DOUBLE_EQ(parse_duration(text), 6.2e-6) << text;
  }
}

TEST(Quantity, NamesTheCauseOfAmbiguity) {
  EXPECT_THAT(error_of([] { parse_duration("6,2 us"); }), HasSubstr("comma"));
  EXPECT_THAT(error_of([] { parse_duration("6.2"); }), HasSubstr("needs a time unit"));
  EXPECT_THAT(error_of([] { parse_duration("1 200 us"); }), HasSubstr("more than one number"));
  EXPECT_THAT(error_of([] { parse_duration("-1 us"); }), HasSubstr("negative"));
  EXPECT_THAT(error_of([] { parse_duration("nan us"); }), HasSubstr("finite"));
  EXPECT_THAT(error_of([] { parse_percent("0.05"); }), HasSubstr("0.05% or 5%"));
  EXPECT_THAT(error_of([] { parse_percent("5 us"); }), HasSubstr("no percentage"));
  EXPECT_DOUBLE_EQ(parse_percent("5 %"), 0.05);
}

TEST(Quantity, WritesFourDigits) {
  EXPECT_EQ(format_quantity(2.08e-6, "s"), "2.080 us");
  EXPECT_EQ(format_quantity(999.96e-6, "s"), "1.000 ms");
  EXPECT_EQ(format_quantity(0.31e-9, "s"), "0.3100 ns");
  EXPECT_EQ(format_quantity(0, "s"), "0 ns");
  EXPECT_EQ(format_quantity(70, "req/s"), "70 req/s");
  EXPECT_EQ(format_percent(0.07), "7%");
}

TEST(Quantity, StoringIsCloseAndSettlesAtOnce) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> exponent(-16, 7);
  for (int trial = 0; trial < 5000; ++trial) {
    const double seconds = std::pow(10, exponent(random));
    const double stored = as_stored(seconds, "s");
    ASSERT_NEAR(stored / seconds, 1, 5.01e-4);
    ASSERT_EQ(format_quantity(stored, "s"), format_quantity(seconds, "s"));
  }
}

}  // namespace perfband
