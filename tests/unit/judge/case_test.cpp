#include <cmath>
#include <random>

#include "trial.hpp"

namespace perfband {
namespace {

Situation beside_base(double committed, double base_committed) {
  Situation situation = situation_with(committed, TestKind::gpu);
  situation.partner = BaseBuild{{}, "", baseline_of(base_committed)};
  return situation;
}

Situation beside_reference(double committed, double standing) {
  Situation situation = situation_with(committed);
  situation.is_keepable = true;
  situation.partner = reference_at(committed, standing);
  return situation;
}

// How many of `trials` paired cases get `verdict` at a 2% band, when 3% of pairs are off for life.
int count_of_noisy_pairs(Verdict verdict, double slowdown, double noise, int trials) {
  std::mt19937 random(3);
  std::normal_distribution<double> error(0, noise);
  Situation situation = beside_reference(1, 1);
  situation.policy.tolerance = 0.02;
  situation.budget = 2;
  int count = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const auto script = [&](int, Order) {
      const double outlier = random() % 100 >= 3 ? 1 : random() % 2 == 0 ? 2.5 : 0.4;
      return Reading{timed(slowdown * outlier * std::exp(error(random))), timed(1)};
    };
    count += static_cast<int>(judge_script(situation, script, 300).result.verdict == verdict);
  }
  return count;
}

Verdict verdict_between(const Case& before, const Case& after, const Policy& policy = {}) {
  return judge_between_files(&before, &after, policy).result.verdict;
}

}  // namespace

TEST(Alone, ASlowMomentIsNotARegression) {
  const auto judged = judge_rounds(situation_with(1), [](int round) {
    return Reading{timed(round < 60 ? 1.8 + 0.001 * round : 1.01)};
  });
  EXPECT_EQ(judged.result.verdict, Verdict::pass);
  EXPECT_EQ(judged.result.checks[0].measured, 1.01);
  EXPECT_FALSE(judged.result.record);
}

TEST(Alone, DoubtUsesTheBudgetAndClearCasesEndEarly) {
  const auto rounds_for = [](double time) {
    const auto judged = judge_rounds(
        situation_with(1), [&](int round) { return Reading{timed(time + 1e-5 * round)}; });
    EXPECT_EQ(judged.result.verdict, time > 1 ? Verdict::regressed : Verdict::pass);
    return judged.result.rounds;
  };
  EXPECT_EQ(rounds_for(1), 1);
  EXPECT_EQ(rounds_for(5), 5);
  EXPECT_GE(rounds_for(1.2), 200);
}

TEST(AnyBasis, ARegressionIsNeverDeclaredFromOneProcess) {
  for (Situation situation : {situation_with(1), situation_with(1, TestKind::gpu),
                              beside_base(1, 1), beside_reference(1, 1)}) {
    situation.budget = 0;
    const CaseResult result = judge_pairs(situation, 100, 1).result;
    EXPECT_EQ(result.verdict, Verdict::regressed);
    EXPECT_GE(result.rounds, 3);
    EXPECT_TRUE(result.checks[0].interval);
  }
}

TEST(AnyBasis, WhateverIsRecordedThenPasses) {
  std::mt19937 random(4);
  std::uniform_real_distribution<double> unit(0, 1);
  for (int trial = 0; trial < 300; ++trial) {
    Situation situation = situation_with(1e-5, trial % 2 == 0 ? TestKind::host : TestKind::gpu);
    situation.policy.tolerance = trial % 3 == 0 ? 0 : 0.1 * unit(random);
    if (trial % 5 == 0) situation.partner = reference_at(1e-5, 1e-5);
    const double time = 1e-5 * (0.5 + unit(random));
    const KeptCase kept = judge_pairs(situation, time, 1e-5).to_keep.value();
    situation.baseline->cases["case"].expected = kept.entry;
    if (trial % 5 == 0) situation.partner = KeptReference{{{"case", kept}}};
    ASSERT_EQ(judge_pairs(situation, time, time).result.verdict, Verdict::pass) << time;
  }
}

TEST(AnyBasis, AdvisoryDoesNotExcuseAMetricWithNoBaseline) {
  Policy policy;
  policy.advisory = true;
  policy.metrics["count"] = {};
  Case measured = timed(2);
  measured.metrics["count"] = 7;
  EXPECT_EQ(verdict_between(timed(1), measured, policy), Verdict::new_case);
}

TEST(AnyBasis, GatedMetricsMustBeThereAndFinite) {
  Policy policy;
  policy.metrics["flops"].better = Better::higher;
  Case before = timed(1);
  Case after = timed(1);
  before.metrics["flops"] = 100;
  EXPECT_EQ(verdict_between(before, after, policy), Verdict::error);
  for (const auto& [value, verdict] : {std::pair<double, Verdict>{NAN, Verdict::error},
                                       {90, Verdict::regressed},
                                       {100, Verdict::pass},
                                       {110, Verdict::improved}}) {
    after.metrics["flops"] = value;
    EXPECT_EQ(verdict_between(before, after, policy), verdict) << value;
  }
}

TEST(AnyBasis, ATimeOfZeroIsNoGainAndACounterOfZeroIsNamed) {
  for (Situation situation : {situation_with(1), beside_base(1, 1), beside_reference(1, 1)}) {
    for (const double time : {0.0, -1.0, 1e-15}) {
      EXPECT_EQ(judge_pairs(situation, time, 1).result.verdict, Verdict::error);
    }
    situation.policy.metrics["count"] = {};
    situation.baseline->cases["case"].expected.metrics["count"] = 5;
    Case stopped = timed(1);
    stopped.metrics["count"] = 0;
    const auto judged = judge_rounds(situation, [&](int) { return Reading{stopped, stopped}; });
    EXPECT_TRUE(reason_in<reason::FellToZero>(judged.reasons));
  }
}

TEST(AnyBasis, AnotherTimerIsAnErrorThatNamesBoth) {
  Case before = timed(1);
  Case after = timed(1);
  before.method["timer"] = "cupti";
  after.method["timer"] = "events";
  const auto judged = judge_between_files(&before, &after, {});
  EXPECT_EQ(judged.result.verdict, Verdict::error);
  const auto why = std::get<reason::OtherMethod>(*reason_in<reason::Flaw>(judged.reasons));
  EXPECT_EQ(why.before + " " + why.now, "cupti events");
}

TEST(AnyBasis, SpoiledRoundsAreRetriedThenUnsteady) {
  const auto throttled_for = [](int rounds) {
    return judge_rounds(situation_with(1, TestKind::gpu), [&](int round) {
      Case measured = timed(1);
      if (round < rounds) measured.disturbance = "throttled";
      return Reading{measured};
    });
  };
  EXPECT_EQ(throttled_for(4).result.verdict, Verdict::pass);
  EXPECT_EQ(reason_in<reason::Discarded>(throttled_for(4).reasons)->rounds, 4);
  EXPECT_EQ(throttled_for(1000).result.verdict, Verdict::unsteady);
}

TEST(AnyBasis, RerunsApartNeitherHideNorInventASlowdown) {
  const auto judged_with = [](const std::function<double(int)>& in_order, double apart) {
    return judge_script(situation_with(1), [&](int round, Order order) {
      Reading reading{timed(order == Order::any ? apart : in_order(round))};
      reading.order = order;
      return reading;
    });
  };
  const auto leaks = judged_with([](int) { return 3; }, 1);
  EXPECT_EQ(leaks.result.verdict, Verdict::regressed);
  EXPECT_EQ(reason_in<reason::DependsOnOrder>(leaks.reasons)->change, 2);
  const auto unlucky_once = [](int round) { return round == 0 ? 1.3 : 1; };
  EXPECT_EQ(judged_with(unlucky_once, 1).result.verdict, Verdict::pass);
  EXPECT_EQ(judged_with(unlucky_once, 2).result.verdict, Verdict::pass);
}

TEST(Pairs, KeepFalseAlarmsRareAndCatchFivePercent) {
  EXPECT_EQ(count_of_noisy_pairs(Verdict::pass, 1, 0.012, 1000), 1000);
  EXPECT_GE(count_of_noisy_pairs(Verdict::regressed, 1.05, 0.012, 200), 198);
}

TEST(Pairs, UnderHeavyNoiseAreUnsteadyAndNotRegressed) {
  EXPECT_LE(count_of_noisy_pairs(Verdict::regressed, 1, 0.5, 500), 1);
  EXPECT_GE(count_of_noisy_pairs(Verdict::regressed, 4, 0.5, 50), 49);
}

TEST(Pairs, ALeadDoesNotFailWhileTheIntervalReachesIntoTheBand) {
  const auto judged = judge_rounds(beside_base(1, 1), [](int round) {
    return Reading{timed(round % 2 == 0 || round % 21 == 1 ? 1.5 : 0.9), timed(1)};
  });
  EXPECT_EQ(judged.result.verdict, Verdict::unsteady);
  EXPECT_FALSE(judged.result.record);
}

TEST(Pairs, ATailThatMovesAloneIsNamed) {
  const auto judged_with = [](double tail) {
    Reading reading{timed(1), timed(1)};
    reading.candidate.tail = tail;
    reading.partner->tail = 1.1;
    return judge_rounds(beside_reference(1, 1), [&](int) { return reading; });
  };
  EXPECT_EQ(judged_with(2.2).result.verdict, Verdict::pass);
  EXPECT_EQ(reason_in<reason::TailMoved>(judged_with(2.2).reasons)->change, 1);
  EXPECT_FALSE(reason_in<reason::TailMoved>(judged_with(1.15).reasons));
}

TEST(Pairs, IdenticalCodeThatMeasuresAlikeTakesOneRoundWhateverDisturbedIt) {
  for (Situation situation : {beside_base(1, 1), beside_reference(1, 1)}) {
    situation.likeness = Likeness::identical;
    Case spoiled = timed(0.5);
    spoiled.disturbance = "throttled";
    const auto both_spoiled = [&](int) { return Reading{spoiled, spoiled}; };
    const CaseResult result = judge_rounds(situation, both_spoiled).result;
    EXPECT_EQ(result.verdict, Verdict::pass);
    EXPECT_EQ(result.rounds, 1);
    const auto failing = [](int) { return Reading{failed_case("case", "wrong")}; };
    EXPECT_EQ(judge_rounds(situation, failing).result.verdict, Verdict::error);
  }
}

TEST(Base, ThePairDecides) {
  Situation situation = beside_base(1, 1);
  EXPECT_EQ(judge_pairs(situation, 1, 1).result.verdict, Verdict::pass);
  EXPECT_EQ(judge_pairs(situation, 0.5, 0.5).result.verdict, Verdict::pass);
  EXPECT_EQ(judge_pairs(situation, 1.4, 1.4).result.verdict, Verdict::drifted);
  EXPECT_FALSE(judge_pairs(situation, 2, 2).result.record);

  // Inside the committed band, but slower than the base on this faster machine.
  const CaseResult slower = judge_pairs(situation, 1, 0.8).result;
  EXPECT_EQ(slower.verdict, Verdict::regressed);
  EXPECT_DOUBLE_EQ(*slower.record->median, 1.25);
  situation = beside_base(1.25, 1);
  EXPECT_EQ(judge_pairs(situation, 1, 0.8).result.verdict, Verdict::pass);
  EXPECT_EQ(judge_pairs(situation, 1.1, 0.8).result.verdict, Verdict::regressed);
}

TEST(Base, ALoweredBaselineDoesNotTightenThePair) {
  EXPECT_EQ(judge_pairs(beside_base(0.5, 1), 1, 1).result.verdict, Verdict::drifted);
  EXPECT_EQ(judge_pairs(beside_base(0.5, 1), 0.5, 1).result.verdict, Verdict::pass);
}

TEST(Reference, ScalesTheCommittedFigureAndForgivesNoCreep) {
  Situation situation = beside_reference(100, 100);
  situation.policy.tolerance = situation.baseline->policy.tolerance = 0.1;
  const auto first = judge_pairs(situation, 128.4, 120);
  EXPECT_EQ(first.result.verdict, Verdict::pass);
  EXPECT_EQ(first.result.checks[0].baseline, 100);
  EXPECT_DOUBLE_EQ(*first.result.checks[0].scaled, 107);
  EXPECT_EQ(first.result.checks[0].measured, 128.4);
  situation.partner = KeptReference{{{"case", first.to_keep.value()}}};
  const CaseResult second = judge_pairs(situation, 53.5, 50).result;
  EXPECT_EQ(second.verdict, Verdict::regressed);
  EXPECT_DOUBLE_EQ(*second.record->median, 114.5);
}

TEST(Reference, CountsOnlyForTheFiguresThatItWasKeptWith) {
  Situation situation = beside_reference(1, 1);
  situation.baseline = baseline_of(0.8);
  const auto judged = judge_pairs(situation, 1, 1);
  EXPECT_EQ(judged.result.verdict, Verdict::unsteady);
  EXPECT_EQ(judged.against, Against::baseline);
}

TEST(Reference, AFirstOneTakesOnOnlyAMoveThatTheNoiseCannotExplain) {
  Situation situation = situation_with(1);
  situation.policy.tolerance = 0.1;
  situation.purpose = Purpose::record;
  situation.is_keepable = true;
  const auto standing_with = [&](double noise) {
    const auto noisy = [&](int round) { return Reading{timed(1.07 + noise * (round % 5))}; };
    return judge_rounds(situation, noisy).to_keep->standing.median;
  };
  EXPECT_EQ(standing_with(0.001), 1.07);
  EXPECT_EQ(standing_with(0.1), 1);
}

}  // namespace perfband
