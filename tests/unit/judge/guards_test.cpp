#include "trial.hpp"

namespace perfband {
namespace {

Situation beside(Partner partner) {
  Situation situation = situation_with(1);
  situation.partner = std::move(partner);
  return situation;
}

}  // namespace

TEST(Guards, OneQuickTurnWithinTheBudgetReproducesTheRecord) {
  for (const int quiet_round : {0, 150, 250}) {
    const CaseJudgement judged = judge_rounds(beside(reference_at(1, 1)), [&](int round) {
      const Case slow = timed(2 + round * 1e-6);
      Reading reading{slow, slow};
      reading.partner->quickest_turn = round == quiet_round ? 1.49 : 1.51;
      return reading;
    });
    const bool is_in_time = quiet_round < 200;
    EXPECT_EQ(judged.result.verdict, is_in_time ? Verdict::drifted : Verdict::unsteady);
    EXPECT_EQ(reason_in<reason::NotReproduced>(judged.reasons) == nullptr, is_in_time);
  }
}

TEST(Guards, AChangeThatHoldsTheCommittedFigureNeedsNoPartner) {
  EXPECT_EQ(judge_pairs(beside(reference_at(1, 1)), 1, 2).result.verdict, Verdict::pass);
}

TEST(Guards, WhereHigherIsBetterTheRecordIsAFloor) {
  Situation situation = beside(NoPartner{});
  const auto rate = [](double value) {
    Case measured = timed(value);
    measured.unit = "ops/s";
    measured.better = Better::higher;
    return measured;
  };
  const Expectation record = situation.baseline->cases["case"].expected = expectation_of(rate(90));
  situation.partner = KeptReference{{{"case", {record, record}}}};
  const auto verdict_at = [&](double value) {
    return judge_rounds(situation,
                        [&](int) {
                          return Reading{rate(value), rate(value)};
                        })
        .result.verdict;
  };
  EXPECT_EQ(verdict_at(200), Verdict::pass);
  EXPECT_EQ(verdict_at(61), Verdict::drifted);
  EXPECT_EQ(verdict_at(59), Verdict::unsteady);
}

TEST(Guards, ARebuiltCommitOfUnknownOriginStandsWhereItsTimeShows) {
  const Situation situation = beside(rebuilt_commit_at(1));
  EXPECT_EQ(judge_pairs(situation, 1.02, 1.02).partner_to_keep->standing.median, 1);
  EXPECT_EQ(judge_pairs(situation, 1.045, 1.045).partner_to_keep->standing.median, 1.045);
  EXPECT_EQ(judge_pairs(situation, 1.08, 1.045).result.verdict, Verdict::regressed);
  const CaseJudgement slower = judge_pairs(situation, 1.2, 1.2);
  EXPECT_EQ(slower.result.verdict, Verdict::unsteady);
  EXPECT_FALSE(slower.partner_to_keep);
}

TEST(Guards, InDoubtThePairAndTheCommittedFigureMustBothHold) {
  for (Situation situation : {beside(reference_at(1, 1)), beside(BaseBuild{})}) {
    situation.likeness = Likeness::doubtful;
    EXPECT_EQ(judge_pairs(situation, 1, 1).result.verdict, Verdict::pass);
    EXPECT_EQ(judge_pairs(situation, 1.3, 1.3).result.verdict, Verdict::regressed);
    EXPECT_EQ(judge_pairs(situation, 1, 0.7).result.verdict, Verdict::regressed);
  }
}

}  // namespace perfband
