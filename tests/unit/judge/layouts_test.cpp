#include <random>

#include "trial.hpp"

namespace perfband {
namespace {

using Changes = std::array<double, layout_count>;

struct LayoutTrial {
  CaseJudgement judged;
  std::size_t rounds_on_copies = 0;
};

// At a 2% band. All changes are in percent, and so is the noise of one round.
LayoutTrial judge_in_layouts(double as_built, const Changes& on_copies, double noise = 0,
                             unsigned seed = 1, double first_copies_time = 1,
                             bool another_needs_layouts = false) {
  Situation situation = situation_with(1);
  situation.policy.tolerance = situation.baseline->policy.tolerance = 0.02;
  situation.partner = reference_at(1, 1);
  CaseBasis basis = basis_of(situation, timed(1), 1);
  basis.other_layouts = OtherLayouts::possible;
  std::mt19937 random(seed);
  std::normal_distribution<double> scatter;
  CaseEvidence evidence;
  std::size_t copies = 0;
  for (MeasureAgain wish;;) {
    const double change = wish.in_next_layout ? on_copies.at(copies % layout_count) : as_built;
    const double time = wish.in_next_layout && copies < layout_count ? first_copies_time : 1;
    Reading& reading = evidence.emplace_back(
        Reading{timed(time * (1 + (change + noise * scatter(random)) / 100)), timed(time)});
    reading.seconds = 0.05;
    if (wish.in_next_layout) reading.layout = {copies++ % layout_count, true};
    auto answer = judge_case(situation, basis, evidence);
    if (another_needs_layouts && std::holds_alternative<CaseJudgement>(answer)) {
      basis.other_layouts = OtherLayouts::begun;
      answer = judge_case(situation, basis, evidence);
    }
    if (const auto* judged = std::get_if<CaseJudgement>(&answer)) return {*judged, copies};
    wish = std::get<MeasureAgain>(answer);
    if (wish.in_next_layout) basis.other_layouts = OtherLayouts::begun;
  }
}

Verdict verdict_in_layouts(double as_built, const Changes& on_copies) {
  return judge_in_layouts(as_built, on_copies).judged.result.verdict;
}

TEST(Layouts, TheMeanOverAllDecidesUnlessOnlyOneIsSlower) {
  EXPECT_EQ(verdict_in_layouts(5, {5, 5, -5, -5}), Verdict::pass);
  EXPECT_EQ(verdict_in_layouts(3, {3, 3, 3, -9}), Verdict::pass);
  EXPECT_EQ(verdict_in_layouts(11, {11, 0, 0, 0}), Verdict::pass);
  EXPECT_EQ(verdict_in_layouts(17, {0, 0, 0, 0}), Verdict::pass);
  EXPECT_EQ(verdict_in_layouts(17, {17, 17, 17, 17}), Verdict::regressed);
  EXPECT_EQ(verdict_in_layouts(8, {0, 0, 0, 0}), Verdict::pass);
  EXPECT_EQ(verdict_in_layouts(-5, {-5, 5, 0, 0}), Verdict::pass);
  EXPECT_EQ(verdict_in_layouts(3, {-9, -9, -9, -9}), Verdict::pass);
  EXPECT_EQ(verdict_in_layouts(9, {9, 9, 1, 1}), Verdict::regressed);
  EXPECT_EQ(verdict_in_layouts(5, {5, 9, 5, -1}), Verdict::regressed);
  EXPECT_EQ(verdict_in_layouts(-5, {-5, -5, -5, -5}), Verdict::improved);
}

TEST(Layouts, CostNothingForAPassOrALargeSlowdownAndTwoCyclesForAPlainOne) {
  EXPECT_EQ(judge_in_layouts(1, {}).rounds_on_copies, 0U);
  const LayoutTrial large = judge_in_layouts(21, {});
  EXPECT_EQ(large.judged.result.verdict, Verdict::regressed);
  EXPECT_EQ(large.rounds_on_copies, 0U);
  EXPECT_EQ(judge_in_layouts(5, {5, 5, 5, 5}).rounds_on_copies, 2 * layout_count);
}

TEST(Layouts, NoiseNeitherExcusesASlowdownNorFailsMovedCode) {
  int caught = 0;
  int passed = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    caught +=
        judge_in_layouts(5, {5, 7, 3, 5}, 1.5, seed).judged.result.verdict == Verdict::regressed
            ? 1
            : 0;
    passed += judge_in_layouts(3, {3, -3, 1, -1}, 1.5, seed).judged.result.verdict == Verdict::pass
                  ? 1
                  : 0;
  }
  EXPECT_GE(caught, 196);
  EXPECT_GE(passed, 198);
}

TEST(Layouts, AMomentAtAnotherSpeedDoesNotDiscreditTheCopies) {
  for (const double time : {0.5, 2.0}) {
    EXPECT_EQ(judge_in_layouts(8, {}, 0, 1, time).judged.result.verdict, Verdict::pass) << time;
  }
}

TEST(Layouts, WideScatterDoesNotConfirmMovedCodeByChance) {
  int confirmed = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    if (judge_in_layouts(12, {}, 5, seed).judged.result.verdict == Verdict::regressed) ++confirmed;
  }
  EXPECT_LE(confirmed, 2);
}

LayoutTrial judge_beside_a_moved_case(double as_built, const Changes& on_copies, double noise = 0,
                                      unsigned seed = 1) {
  return judge_in_layouts(as_built, on_copies, noise, seed, 1, true);
}

TEST(Layouts, ALuckyLayoutDoesNotHideASlowdown) {
  const CaseJudgement hidden = judge_beside_a_moved_case(0, {5, 5, 5, 5}).judged;
  EXPECT_EQ(hidden.result.verdict, Verdict::regressed);
  EXPECT_NEAR(hidden.result.checks[0].scaled.value(), 1.05, 1e-9);
  EXPECT_TRUE(reason_in<reason::LayoutOnly>(hidden.reasons));
  EXPECT_EQ(verdict_in_layouts(-4, {5, 5, 5, 5}), Verdict::regressed);
}

TEST(Layouts, APassCostsOneCycleBesideAMovedCaseAndOneSlowLayoutLeavesItAlone) {
  for (const Changes& changes : {Changes{}, Changes{15, 0, 0, 0}, Changes{-9, -9, -9, -9}}) {
    const LayoutTrial trial = judge_beside_a_moved_case(1, changes);
    EXPECT_EQ(trial.judged.result.verdict, Verdict::pass);
    EXPECT_NEAR(trial.judged.result.checks[0].scaled.value(), 1.01, 1e-9);
    EXPECT_EQ(trial.rounds_on_copies, layout_count);
  }
}

TEST(Layouts, WideScatterDoesNotFailACaseThatPassedAsBuilt) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    const Verdict verdict = judge_beside_a_moved_case(0, {}, 3, seed).judged.result.verdict;
    EXPECT_NE(verdict, Verdict::regressed) << seed;
  }
}

TEST(Pairs, APassIsBorderlineOnlyIfItsIntervalReachesPastTheBand) {
  Situation situation = situation_with(1);
  situation.partner = reference_at(1, 1);
  const auto judged_with = [&](double slowest) {
    return judge_rounds(situation, [&](int round) {
      return Reading{timed(round == 0 ? slowest : 1.04), timed(1)};
    });
  };
  EXPECT_EQ(judged_with(1.06).result.verdict, Verdict::pass);
  EXPECT_TRUE(reason_in<reason::Borderline>(judged_with(1.06).reasons));
  EXPECT_FALSE(reason_in<reason::Borderline>(judged_with(1.045).reasons));
}

TEST(Pairs, APlainSlowdownIsNotPutDownToOrderOrMovedCode) {
  Situation situation = situation_with(1);
  situation.partner = reference_at(1, 1);
  const CaseJudgement plain = judge_script(situation, [](int, Order order) {
    Reading reading{timed(order == Order::any ? 1.55 : 1.35), timed(1)};
    reading.order = order;
    return reading;
  });
  EXPECT_EQ(plain.result.verdict, Verdict::regressed);
  EXPECT_FALSE(reason_in<reason::DependsOnOrder>(plain.reasons));
  EXPECT_FALSE(reason_in<reason::MaybeLayout>(
      judge_test(situation, {{plain, judge_pairs(situation, 1.07, 1)}}).reasons));
}

}  // namespace
}  // namespace perfband
