// What a timer's step, a figure's digits, its input and the card's clock do to a verdict.
#include <random>

#include "judge/changes.hpp"
#include "store/baselines.hpp"
#include "trial.hpp"

namespace perfband {
namespace {

Case with_step(double seconds, double step) {
  Case result = timed(seconds);
  result.step = step;
  return result;
}

Case at_clock(double cycles, double hertz) {
  Case result = timed(cycles / hertz);
  result.clock_hz = hertz;
  return result;
}

Situation pair_on_a_card(double tolerance) {
  Situation situation = situation_with(1, TestKind::gpu);
  situation.policy.tolerance = situation.baseline->policy.tolerance = tolerance;
  situation.partner = reference_at(1, 1);
  return situation;
}

}  // namespace

TEST(TimerStep, IsTheFloorButWidensOnlyThroughTheBaseline) {
  Situation situation = situation_with(10e-6, TestKind::gpu);
  const auto verdict = [&](double step) {
    return judge_rounds(situation, [&](int) { return Reading{with_step(12e-6, step)}; })
        .result.verdict;
  };
  EXPECT_EQ(verdict(4e-6), Verdict::regressed);
  const Baseline before = *situation.baseline;
  situation.baseline->cases.at("case").expected.step = 4e-6;
  EXPECT_EQ(verdict(4e-6), Verdict::pass);
  EXPECT_EQ(verdict(1e-6), Verdict::regressed);

  const Baseline stored = parse_baseline(baseline_text(*situation.baseline), "");
  const auto changes = changes_between(before, stored);
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].what, "floor widened");
  EXPECT_EQ(changes[0].effect, Effect::loosens);
}

TEST(TimerStep, OfAnOlderBaselineIsImpliedAndNotWritten) {
  const Baseline older = parse_baseline(
      R"({"schema": 1, "measured_with": {"timer": "events-graph-10"}, "cases": {"a": {"median": "1 us"}}})",
      "");
  EXPECT_DOUBLE_EQ(older.cases.at("a").expected.step, 110e-9);
  EXPECT_THAT(baseline_text(older), testing::Not(HasSubstr("step")));
}

TEST(Digits, TooFewForTheBandGetANote) {
  const auto has_note = [](double last_digit) {
    Case measured = timed(1);
    measured.last_digit = last_digit;
    return reason_in<reason::FewDigits>(judge_between_files(&measured, &measured, {}).reasons) !=
           nullptr;
  };
  EXPECT_TRUE(has_note(0.1));
  EXPECT_FALSE(has_note(0.01));
}

TEST(Input, MustStayTheSameWhereBothAreKnown) {
  const auto verdict = [](const std::string& was, const std::string& is) {
    Case before = timed(1);
    Case after = timed(1);
    if (!was.empty()) before.method["input"] = was;
    after.method["input"] = is;
    return judge_between_files(&before, &after, {}).result.verdict;
  };
  EXPECT_EQ(verdict("n=64", "n=8"), Verdict::error);
  EXPECT_EQ(verdict("n=8", "n=8"), Verdict::pass);
  EXPECT_EQ(verdict("", "n=8"), Verdict::pass);
}

TEST(Clocks, ThatFallOnEitherSideLeaveNoBias) {
  std::mt19937 random(1);
  const auto clock = [&] { return random() % 2 == 0 ? 1e9 : 0.92e9; };
  for (const double cycles : {1e9, 1.05e9}) {
    double changes = 0;
    constexpr int trials = 200;
    for (int trial = 0; trial < trials; ++trial) {
      const auto judged = judge_rounds(pair_on_a_card(0.02), [&](int) {
        return Reading{at_clock(cycles, clock()), at_clock(1e9, clock())};
      });
      changes += change_of(judged.result.checks[0]).value();
      ASSERT_EQ(judged.result.verdict, cycles == 1e9 ? Verdict::pass : Verdict::regressed);
    }
    EXPECT_NEAR(changes / trials, cycles / 1e9 - 1, 0.003);
  }
}

TEST(Clocks, ThatAlwaysFavourTheChangeFailOnlyASlowerOne) {
  const auto verdict = [](double cycles) {
    return judge_rounds(pair_on_a_card(0.02),
                        [&](int) {
                          return Reading{at_clock(cycles, 1.2e9), at_clock(1e9, 1e9)};
                        })
        .result.verdict;
  };
  EXPECT_EQ(verdict(1e9), Verdict::improved);
  EXPECT_EQ(verdict(1.1e9), Verdict::unsteady);
}

}  // namespace perfband
