#include <sstream>

#include "base/text.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/kernels.hpp"
#include "trial.hpp"

namespace perfband {
namespace {

// What a test comes to when its program is unchanged, and when it is twice as slow. After the
// verdict come its outcomes: plain, ADVISORY, PERFBAND_STRICT, and both. P passes, F fails, and S
// is a skip. An update creates the profile, so it never lacks one. A reference counts only for
// committed figures, so it cannot stand in for a profile. A "far" partner takes twice its recorded
// time, and the program with it. A static test is slower when its kernel spills, and an advisory
// one welcomes new kernels.
constexpr const char* specification = R"(
  basis            profile  purpose   unchanged         slower
  nothing          present  check     new      F F F F  new        F F F F
  nothing          present  record    new      F F F F  new        F F F F
  nothing          absent   check     skipped  S S F F  skipped    S S F F
  nothing          absent   record    new      F F F F  new        F F F F
  baseline         present  check     pass     P P P P  regressed  F P F P
  baseline         present  record    pass     P P P P  regressed  F P F P
  baseline         absent   check     skipped  S S F F  skipped    S S F F
  baseline         absent   record    new      F F F F  new        F F F F
  reference        present  check     pass     P P P P  regressed  F P F P
  reference        present  record    pass     P P P P  regressed  F P F P
  reference        absent   check     skipped  S S F F  skipped    S S F F
  reference        absent   record    new      F F F F  new        F F F F
  far-reference    present  check     unsteady F P F P  regressed  F P F P
  far-reference    present  record    unsteady F P F P  regressed  F P F P
  far-reference    absent   check     skipped  S S F F  skipped    S S F F
  far-reference    absent   record    new      F F F F  new        F F F F
  same-reference   present  check     pass     P P P P  regressed  F P F P
  same-reference   present  record    pass     P P P P  regressed  F P F P
  same-reference   absent   check     skipped  S S F F  skipped    S S F F
  same-reference   absent   record    new      F F F F  new        F F F F
  rebuilt-commit   present  check     pass     P P P P  regressed  F P F P
  rebuilt-commit   present  record    pass     P P P P  regressed  F P F P
  rebuilt-commit   absent   check     skipped  S S F F  skipped    S S F F
  rebuilt-commit   absent   record    new      F F F F  new        F F F F
  base             present  check     pass     P P P P  regressed  F P F P
  base             present  record    pass     P P P P  regressed  F P F P
  base             absent   check     pass     P P P P  regressed  F P F P
  base             absent   record    new      F F F F  regressed  F P F P
  far-base         present  check     unsteady F P F P  regressed  F P F P
  far-base         present  record    unsteady F P F P  regressed  F P F P
  far-base         absent   check     pass     P P P P  regressed  F P F P
  far-base         absent   record    new      F F F F  regressed  F P F P
  altered-base     present  check     pass     P P P P  regressed  F P F P
  altered-base     present  record    pass     P P P P  regressed  F P F P
  altered-base     absent   check     error    F F F F  regressed  F F F F
  altered-base     absent   record    new      F F F F  regressed  F P F P
  base-lacks-it    present  check     pass     P P P P  regressed  F P F P
  base-lacks-it    present  record    pass     P P P P  regressed  F P F P
  base-lacks-it    absent   check     pass     P P P P  pass       P P P P
  base-lacks-it    absent   record    new      F F F F  new        F F F F
  unrelated-base   present  check     pass     P P P P  regressed  F P F P
  unrelated-base   present  record    pass     P P P P  regressed  F P F P
  unrelated-base   absent   check     skipped  S S F F  skipped    S S F F
  unrelated-base   absent   record    new      F F F F  new        F F F F
  static-nothing   present  check     new      F P F P  new        F P F P
  static-nothing   present  record    new      F F F F  new        F F F F
  static-nothing   absent   check     skipped  S S F F  skipped    S S F F
  static-nothing   absent   record    new      F F F F  new        F F F F
  static-baseline  present  check     pass     P P P P  regressed  F P F P
  static-baseline  present  record    pass     P P P P  regressed  F P F P
  static-baseline  absent   check     skipped  S S F F  skipped    S S F F
  static-baseline  absent   record    new      F F F F  new        F F F F
  static-base      present  check     pass     P P P P  regressed  F P F P
  static-base      present  record    pass     P P P P  regressed  F P F P
  static-base      absent   check     pass     P P P P  regressed  F P F P
  static-base      absent   record    new      F F F F  regressed  F F F F
)";

Case kernel_with_spills(double spills) {
  Case kernel;
  kernel.name = "case [sm_90]";
  for (const auto& [name, rule] : with_kernel_defaults({}).metrics) kernel.metrics[name] = 8;
  kernel.metrics["spills"] = spills;
  return kernel;
}

Situation situation_named(const std::string& basis, const std::string& profile,
                          const std::string& purpose, bool advisory) {
  Situation situation = situation_with(1);
  if (starts_with(basis, "static")) {
    situation.kind = TestKind::kernels;
    situation.policy = with_kernel_defaults({});
    situation.baseline->cases = {{"case [sm_90]", {expectation_of(kernel_with_spills(0)), "", {}}}};
  }
  situation.policy.advisory = advisory;
  situation.baseline->policy = situation.policy;
  situation.purpose = purpose == "record" ? Purpose::record : Purpose::check;
  if (profile == "absent") situation.absent_folder = "baselines/here";
  if (profile == "absent" || ends_with(basis, "nothing")) situation.baseline.reset();
  if (ends_with(basis, "reference")) situation.partner = reference_at(1, 1);
  if (ends_with(basis, "base")) {
    situation.partner = BaseBuild{situation.policy, "", situation.baseline};
  }
  if (basis == "rebuilt-commit") situation.partner = rebuilt_commit_at(1);
  if (basis == "same-reference") situation.likeness = Likeness::identical;
  if (basis == "altered-base") situation.likeness = Likeness::doubtful;
  if (basis == "base-lacks-it") situation.partner = BaseWithoutTest{true};
  if (basis == "unrelated-base") situation.partner = BaseWithoutTest{false};
  return situation;
}

TestJudgement judge_program(const Situation& situation, double seconds, double machine = 1) {
  if (situation.kind != TestKind::kernels) {
    return judge_test(situation, {{judge_pairs(situation, seconds * machine, machine)}});
  }
  KernelEvidence evidence{{{kernel_with_spills(seconds - 1)}}};
  if (situation.has_base()) evidence.base = {{kernel_with_spills(0)}};
  return judge_kernels(situation, evidence);
}

std::string outcome_of(const TestJudgement& judged) {
  if (judged.verdict == Verdict::skipped) return "S";
  return fails(judged.verdict, judged.advisory) ? "F" : "P";
}

}  // namespace

TEST(Specification, EveryCombinationOfBasisProfileRecordingAdvisoryAndStrict) {
  std::istringstream table(specification);
  std::string word;
  for (int heading = 0; heading < 5; ++heading) table >> word;
  int rows = 0;
  for (std::string basis, profile, purpose; table >> basis >> profile >> purpose; ++rows) {
    for (const double seconds : {1.0, 2.0}) {
      SCOPED_TRACE(fmt::format("{}, {}, {}, {} s", basis, profile, purpose, seconds));
      const double machine = starts_with(basis, "far") ? 2 : 1;
      const Situation plain = situation_named(basis, profile, purpose, false);
      table >> word;
      EXPECT_EQ(name_of(judge_program(plain, seconds, machine).verdict), word);
      for (const Skips skips : {Skips::pass, Skips::fail}) {
        for (const bool advisory : {false, true}) {
          Situation situation = situation_named(basis, profile, purpose, advisory);
          situation.skips = skips;
          table >> word;
          EXPECT_EQ(outcome_of(judge_program(situation, seconds, machine)), word) << advisory;
        }
      }
    }
  }
  EXPECT_EQ(rows, 14 * 2 * 2);
}

TEST(Specification, WithNoBaselineAnywhereTheBasesPolicyBindsAndTheLooseningIsListed) {
  for (const bool advisory : {false, true}) {
    Situation situation = situation_named("base", "absent", "check", false);
    situation.policy.advisory = advisory;
    if (!advisory) situation.policy.tolerance = 5;
    const TestJudgement judged = judge_program(situation, 2);
    EXPECT_EQ(outcome_of(judged), "F");
    EXPECT_TRUE(reason_in<reason::PolicyLoosened>(judged.reasons));
  }
}

TEST(Specification, ACallThatDiffersFromTheBasesOrTheBaselinesIsListed) {
  Situation situation = situation_with(1);
  situation.built_with["call"] = "bench 10";
  EXPECT_FALSE(reason_in<reason::CallChanged>(judge_program(situation, 1).reasons));
  situation.baseline->measured_with["call"] = "bench 20";
  EXPECT_TRUE(reason_in<reason::CallChanged>(judge_program(situation, 1).reasons));
  situation.baseline->measured_with["call"] = "bench 10";
  situation.partner = BaseBuild{{}, "bench 30", {}};
  EXPECT_EQ(reason_in<reason::CallChanged>(judge_program(situation, 1).reasons)->before,
            "bench 30");
}

TEST(Specification, ACaseThatDriftedSaysSoHoweverManyOthersDid) {
  Situation situation = situation_named("base", "present", "check", false);
  const CaseJudgement drifted = judge_pairs(situation, 1.3, 1.3);
  const CaseJudgement steady = judge_pairs(situation, 1, 1);
  for (const CaseJudgement& other : {drifted, steady}) {
    const TestJudgement judged = judge_test(situation, {{drifted, other, other}});
    EXPECT_EQ(judged.verdict, Verdict::drifted);
    EXPECT_TRUE(reason_in<reason::Drifted>(judged.cases[0].reasons));
  }
}

TEST(Specification, OnlyASmallPairedSlowdownOfHostCodeMayBeLayout) {
  Situation situation = situation_named("reference", "present", "check", false);
  EXPECT_TRUE(reason_in<reason::MaybeLayout>(judge_program(situation, 1.07).reasons));
  EXPECT_FALSE(reason_in<reason::MaybeLayout>(judge_program(situation, 1.5).reasons));
  situation.kind = TestKind::gpu;
  EXPECT_FALSE(reason_in<reason::MaybeLayout>(judge_program(situation, 1.07).reasons));
}

}  // namespace perfband
