#include "report/advice.hpp"

#include "model/reason.hpp"
#include "report/test_output.hpp"
#include "support.hpp"

namespace perfband {
namespace {

CaseResult case_judged(Verdict verdict, const char* code = "said") {
  CaseResult item;
  item.verdict = verdict;
  item.notes = {{code, ""}};
  if (verdict != Verdict::unsteady) item.record.emplace();
  return item;
}

std::set<NextStep> steps_for(std::vector<CaseResult> cases, const char* code = "said") {
  TestResult result;
  result.cases = std::move(cases);
  result.notes = {{code, ""}};
  return next_steps(result);
}

TEST(Advice, NeverRecordsWhatTheMachineSpoiledOrWhatIsNoisierThanItsBand) {
  const CaseResult slower = case_judged(Verdict::regressed);
  EXPECT_THAT(steps_for({slower}), ElementsAre(NextStep::record_slowdown));
  EXPECT_THAT(steps_for({slower}, reason::Crowded::code), ElementsAre(NextStep::run_again));
  EXPECT_THAT(steps_for({slower, case_judged(Verdict::improved, reason::MaybeMachine::code)}),
              ElementsAre(NextStep::pair));
  EXPECT_THAT(steps_for({slower, case_judged(Verdict::new_case, reason::NoisierThanBand::code)}),
              ElementsAre(NextStep::steady_it));
}

TEST(Advice, AnUnsteadyCaseDoesNotHideHowToRecordAnother) {
  EXPECT_THAT(steps_for({case_judged(Verdict::regressed), case_judged(Verdict::unsteady),
                         case_judged(Verdict::new_case)}),
              ElementsAre(NextStep::run_again, NextStep::record_slowdown));
}

TEST(Advice, ATableSaysWhyItsTimesDoNotGiveItsChange) {
  CaseResult item = case_judged(Verdict::pass);
  item.pairing = Pairing::reference;
  item.checks = {{"", "s", 100, 121, std::nullopt, {0.05}, Verdict::pass, 120, 101}};
  EXPECT_THAT(case_table({item}), testing::Not(HasSubstr("moment by moment")));
  item.checks[0].measured = 150;
  EXPECT_THAT(case_table({item}), HasSubstr("moment by moment"));
}

}  // namespace
}  // namespace perfband
