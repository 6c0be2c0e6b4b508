#include <iterator>
#include <random>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "judge/changes.hpp"
#include "judge/kernel_rules.hpp"
#include "judge/kernels.hpp"
#include "model/release.hpp"
#include "report/reasons.hpp"
#include "report/test_output.hpp"
#include "run/update_plan.hpp"
#include "store/result_file.hpp"
#include "support.hpp"

namespace perfband {
namespace {

using testing::Contains;
using Kernels = std::vector<Case>;

Case kernel_with(const std::string& name, Metrics figures = {}) {
  figures.insert({{"registers", 32},
                  {"stack_bytes", 0},
                  {"spills", 0},
                  {"shared_bytes", 0},
                  {"code_bytes", 4096},
                  {"block_threads", 256},
                  {"warps_per_sm", 64},
                  {"fp64_ops", 0},
                  {"tensor_ops", 8},
                  {"group_tensor_ops", 8},
                  {"tensor_batch", 4},
                  {"async_copies", 2},
                  {"integer_divisions", 1},
                  {"dependent_launch_ops", 2},
                  {"widest_loads", 4},
                  {"widest_stores", 1},
                  {"readonly_loads", 4},
                  {"loop_readonly_loads", 2},
                  {"global_loads", 4},
                  {"load_bits", 128},
                  {"global_stores", 1},
                  {"store_bits", 128}});
  Case kernel;
  kernel.name = name + " [sm_90]";
  kernel.metrics = std::move(figures);
  return kernel;
}

const Metrics harms[] = {{{"spills", 1}},
                         {{"stack_bytes", 8}},
                         {{"fp64_ops", 1}},
                         {{"tensor_ops", 0}},
                         {{"async_copies", 0}},
                         {{"load_bits", 64}},
                         {{"store_bits", 32}},
                         {{"group_tensor_ops", 0}},
                         {{"tensor_batch", 1}},
                         {{"integer_divisions", 2}},
                         {{"dependent_launch_ops", 0}},
                         {{"loop_readonly_loads", 0}, {"readonly_loads", 0}}};

Case kernel_on(const std::string& architecture, const std::string& name, Metrics figures = {}) {
  Case kernel = kernel_with(name, std::move(figures));
  kernel.name = name + " [" + architecture + "]";
  return kernel;
}

class StaticTest : public testing::Test {
 protected:
  StaticTest() {
    situation_.kind = TestKind::kernels;
    situation_.profile = "nvcc-13.0";
    configure({});
  }

  void configure(const Policy& policy) { situation_.policy = with_kernel_defaults(policy); }

  void limit(const Metrics& limits) { situation_.policy.limits = limits; }

  TestResult check(const Kernels& kernels, const std::set<std::string>& filtered_out = {}) {
    TestResult result;
    result.test = "t";
    result.kind = TestKind::kernels;
    result.policy = situation_.policy;
    result.recording = situation_.is_recording();
    result.baseline_digest = baseline_digest(situation_.baseline);
    write_down(judge_kernels(situation_, {{kernels, filtered_out}, base_}), {}, Against::base,
               result);
    return parse_result(result_text(result), "result");
  }

  Verdict verdict_of(const Kernels& kernels) { return check(kernels).verdict; }
  std::string output_of(const Kernels& kernels) {
    return test_output(check(kernels), [](NextStep, const TestResult&) { return "update"; });
  }

  /// Returns what the diff lists as loosening.
  std::vector<std::string> update(const Kernels& kernels) {
    situation_.purpose = Purpose::record;
    const BaselineUpdate planned = plan_update(situation_.baseline, check(kernels), {});
    situation_.purpose = Purpose::check;
    EXPECT_THAT(planned.refusals, IsEmpty());
    if (!planned.baseline) return {};
    const Baseline next = parse_baseline(baseline_text(*planned.baseline), "baseline");
    std::vector<std::string> loosening;
    for (const auto& change : changes_between(situation_.baseline.value_or(next), next)) {
      if (change.effect == Effect::loosens) loosening.push_back(change.what);
    }
    situation_.baseline = next;
    return loosening;
  }

  void start_with(const Kernels& kernels) {
    situation_.baseline.reset();
    update(kernels);
  }

  void pair_with(const Kernels& kernels) {
    situation_.partner = BaseBuild{situation_.policy, "", situation_.baseline};
    base_ = KernelListing{kernels};
  }

  Metrics& recorded(const std::string& name) {
    return situation_.baseline->cases.at(name + " [sm_90]").expected.metrics;
  }

  Situation situation_;
  std::optional<KernelListing> base_;
};

TEST_F(StaticTest, FailsOnEachHarmWhetherOrNotTheKernelWasRetuned) {
  for (const Metrics& harm : harms) {
    for (const char* name : {"k<8>", "k<16>", "k2<8>"}) {
      SCOPED_TRACE(harm.begin()->first + " in " + name);
      start_with({kernel_with("k<8>")});
      EXPECT_EQ(verdict_of({kernel_with(name, harm)}), Verdict::regressed);
      EXPECT_THAT(update({kernel_with(name, harm)}), ElementsAre(HasSubstr(harm.begin()->first)));
      EXPECT_EQ(verdict_of({kernel_with(name, harm)}), Verdict::pass);
      EXPECT_EQ(verdict_of({kernel_with(name)}), Verdict::improved);
    }
  }
}

TEST_F(StaticTest, FailsWhereSomeVectorAccessesAreSplit) {
  start_with({kernel_with("k")});
  const Case split = kernel_with("k", {{"widest_loads", 2}, {"global_loads", 10}});
  EXPECT_THAT(output_of({split}), HasSubstr("4 to 2 of the widest global loads: some were split"));
  EXPECT_THAT(update({split}), ElementsAre("widest_loads lowered"));
  EXPECT_EQ(verdict_of({kernel_with("k")}), Verdict::improved);

  start_with({kernel_with("k")});
  EXPECT_EQ(verdict_of({kernel_with("k", {{"widest_loads", 2}, {"global_loads", 2}})}),
            Verdict::pass);
  EXPECT_EQ(verdict_of({kernel_with("k", {{"global_loads", 10}})}), Verdict::pass);
  start_with({kernel_with("k", {{"load_bits", 32}})});
  EXPECT_EQ(verdict_of(
                {kernel_with("k", {{"load_bits", 32}, {"widest_loads", 2}, {"global_loads", 10}})}),
            Verdict::pass);
}

TEST_F(StaticTest, PassesWhereOnlyThePointersLoadWentAway) {
  const auto with_loads = [](double count) {
    return kernel_with("k", {{"load_bits", 32}, {"global_loads", count}, {"widest_loads", count}});
  };
  start_with({kernel_with("k", {{"global_loads", 3}, {"widest_loads", 1}})});
  EXPECT_EQ(verdict_of({with_loads(2)}), Verdict::regressed) << "only the scalar tail is left";
  start_with({kernel_with("k", {{"global_loads", 3}, {"widest_loads", 1}, {"load_bits", 64}})});
  EXPECT_EQ(verdict_of({with_loads(2)}), Verdict::pass);
  EXPECT_EQ(verdict_of({with_loads(3)}), Verdict::regressed);
  EXPECT_THAT(update({with_loads(2)}), IsEmpty());
  EXPECT_EQ(verdict_of({with_loads(3)}), Verdict::pass);
}

TEST_F(StaticTest, OnlyNotesAFloatThatBecameAHalf) {
  start_with({kernel_with("k", {{"load_bits", 32}})});
  const Case halves = kernel_with("k", {{"load_bits", 16}});
  EXPECT_EQ(verdict_of({halves}), Verdict::pass);
  EXPECT_THAT(output_of({halves}), HasSubstr("32 to 16 bits"));
  EXPECT_EQ(verdict_of({kernel_with("k", {{"load_bits", 16}, {"global_loads", 8}})}),
            Verdict::regressed);
}

TEST_F(StaticTest, LetsALittleOccupancyPayForBetterInstructions) {
  const auto traded = [](double warps) {
    return kernel_with("k", {{"integer_divisions", 0}, {"warps_per_sm", warps}});
  };
  start_with({kernel_with("k")});
  EXPECT_EQ(verdict_of({traded(48)}), Verdict::improved);
  EXPECT_EQ(verdict_of({traded(40)}), Verdict::regressed);
  EXPECT_THAT(update({traded(48)}), ElementsAre("warps_per_sm lowered"));
  Policy asked;
  asked.metrics["warps_per_sm"] = {Better::higher, 0.0};
  configure(asked);
  start_with({kernel_with("k")});
  EXPECT_EQ(verdict_of({traded(48)}), Verdict::regressed);
}

TEST_F(StaticTest, LetsNoWiderTypePayForOccupancy) {
  start_with({kernel_with("k", {{"load_bits", 32}})});
  EXPECT_EQ(verdict_of({kernel_with("k", {{"load_bits", 64}, {"warps_per_sm", 56}})}),
            Verdict::regressed);
  EXPECT_EQ(verdict_of({kernel_with("k", {{"warps_per_sm", 56}})}), Verdict::improved);
}

TEST_F(StaticTest, OnlyNotesTheDivisionsOfAnUnrolledLoop) {
  const auto unrolled = [](double divisions) {
    return kernel_with(
        "k", {{"integer_divisions", divisions}, {"global_loads", 20}, {"widest_loads", 20}});
  };
  start_with({kernel_with("k")});
  EXPECT_EQ(verdict_of({unrolled(6)}), Verdict::regressed);
  EXPECT_EQ(verdict_of({unrolled(5)}), Verdict::pass);
  EXPECT_THAT(output_of({unrolled(5)}), HasSubstr("1 to 5 integer divisions"));
  EXPECT_THAT(update({unrolled(5)}), IsEmpty());
  EXPECT_EQ(verdict_of({unrolled(6)}), Verdict::regressed);
}

TEST_F(StaticTest, LeadsWithTheFaultAndNotWithWhatFollows) {
  start_with({kernel_with("k", {{"spills", 4}})});
  const TestResult result =
      check({kernel_with("k", {{"warps_per_sm", 16}, {"widest_loads", 1}, {"global_loads", 9}})});
  EXPECT_EQ(result.cases.at(0).checks.at(0).metric, "widest_loads");
  EXPECT_THAT(texts_of(result.cases[0].notes).at(0), HasSubstr("some were split"));
}

TEST_F(StaticTest, GivesAnOlderBaselineAccessFiguresThatFitTogether) {
  start_with({kernel_with("k")});
  recorded("k").erase("widest_loads");
  EXPECT_THAT(update({kernel_with("k", {{"widest_loads", 8}, {"global_loads", 8}})}), IsEmpty());
  EXPECT_EQ(verdict_of({kernel_with("k", {{"widest_loads", 6}, {"global_loads", 6}})}),
            Verdict::pass);
  EXPECT_EQ(verdict_of({kernel_with("k", {{"widest_loads", 6}, {"global_loads", 14}})}),
            Verdict::regressed);
}

TEST_F(StaticTest, NotesALossThatIsNotSureUntilAnUpdate) {
  const Metrics before{{"fp64_ops", 1}, {"loop_readonly_loads", 0}};
  for (const auto& [metric, value, words] :
       {std::tuple{"readonly_loads", 0, "4 to 0 read-only loads"},
        {"fp64_ops", 9, "1 to 9 double"},
        {"code_bytes", 1024, "4096 to 1024 bytes"}}) {
    start_with({kernel_with("k", before)});
    Case kernel = kernel_with("k", before);
    kernel.metrics[metric] = value;
    EXPECT_EQ(verdict_of({kernel}), Verdict::pass);
    EXPECT_THAT(output_of({kernel}), HasSubstr(words));
    EXPECT_THAT(update({kernel}), IsEmpty());
    EXPECT_THAT(output_of({kernel}), Not(HasSubstr(words)));
  }
  start_with({kernel_with("k")});
  EXPECT_EQ(verdict_of({kernel_with("k", {{"loop_readonly_loads", 0}})}), Verdict::pass);
}

TEST_F(StaticTest, HoldsOnlyItsSuccessorToAKernelThatSplit) {
  limit({{"spills", 0}});
  start_with({kernel_with("k<float>")});
  const Metrics narrow{{"load_bits", 32}, {"integer_divisions", 4}};
  EXPECT_EQ(verdict_of({kernel_with("k<float, int>", narrow), kernel_with("k<float, long>")}),
            Verdict::pass);
  EXPECT_EQ(verdict_of({kernel_with("k<float, int>"), kernel_with("k<float, long>", narrow)}),
            Verdict::pass);
  EXPECT_EQ(
      verdict_of({kernel_with("k<float, int>", narrow), kernel_with("k<float, long>", narrow)}),
      Verdict::regressed);
}

TEST_F(StaticTest, GatesTheOccupancyOfAKernelThatOnlyHasAnotherLabel) {
  for (const auto& [before, now] : {std::pair{"k", "k<1>"},
                                    {"k", "k(float*)"},
                                    {"k(int*)", "k(long*)"},
                                    {"k in a_cu", "k in b_cu"},
                                    {"k<a, ...> ~00000001", "k<a, ...> {float} ~00000001"}}) {
    SCOPED_TRACE(now);
    start_with({kernel_with(before)});
    EXPECT_EQ(verdict_of({kernel_with(now)}), Verdict::pass);
    EXPECT_EQ(verdict_of({kernel_with(now, {{"warps_per_sm", 48}})}), Verdict::regressed);
    EXPECT_THAT(update({kernel_with(now, {{"warps_per_sm", 48}})}),
                ElementsAre("warps_per_sm lowered"));
  }
}

TEST_F(StaticTest, FollowsLongNamesByTheirHashesWhenTheyGainHints) {
  const Metrics doubles{{"fp64_ops", 5}};
  start_with({kernel_with("k<...> ~0000000a", doubles), kernel_with("k<...> ~0000000b")});
  const Kernels hinted{kernel_with("k<...> {z} ~0000000a", doubles),
                       kernel_with("k<...> {y} ~0000000b")};
  EXPECT_EQ(verdict_of(hinted), Verdict::pass);
  EXPECT_THAT(output_of(hinted), Not(HasSubstr("->")));
  EXPECT_EQ(verdict_of({hinted[0], kernel_with("k<...> {y} ~0000000b", doubles)}),
            Verdict::regressed);
  EXPECT_THAT(update(hinted), IsEmpty());
  EXPECT_EQ(recorded("k<...> {z} ~0000000a").at("fp64_ops"), 5);
}

TEST_F(StaticTest, KeepsAmdTargetsApartByTheirFeatures) {
  limit({{"spills", 0}});
  start_with({kernel_on("gfx90a", "k"), kernel_with("k")});
  const Case narrower = kernel_on("gfx90a:xnack-", "k");
  EXPECT_EQ(verdict_of({narrower, kernel_with("k")}), Verdict::missing);
  EXPECT_EQ(verdict_of({kernel_on("gfx90a", "k"), narrower, kernel_with("k")}), Verdict::pass);
  EXPECT_EQ(verdict_of({kernel_on("gfx90a", "k"),
                        kernel_on("gfx90a:xnack-", "k", {{"tensor_ops", 0}}), kernel_with("k")}),
            Verdict::regressed);
  EXPECT_EQ(verdict_of({kernel_on("gfx90a", "k"), kernel_on("gfx942", "k", {{"tensor_ops", 0}}),
                        kernel_with("k")}),
            Verdict::pass);
}

TEST_F(StaticTest, ChecksTheRestWhereOccupancyIsNotKnownUnlessItIsAskedFor) {
  Case kernel = kernel_on("gfx1300", "k");
  kernel.metrics.erase("warps_per_sm");
  start_with({kernel});
  EXPECT_EQ(verdict_of({kernel}), Verdict::pass);
  Case spilling = kernel;
  spilling.metrics["spills"] = 1;
  EXPECT_EQ(verdict_of({spilling}), Verdict::regressed);
  Policy asked;
  asked.metrics["warps_per_sm"] = {Better::higher, 0.0};
  situation_.baseline.reset();
  configure(asked);
  EXPECT_EQ(verdict_of({kernel}), Verdict::error);
}

TEST_F(StaticTest, ListsACheckThatIsTurnedOffBesideABaseWithNoBaseline) {
  pair_with({kernel_with("k")});
  Policy off;
  off.ungated = {"fp64_ops"};
  configure(off);
  EXPECT_THAT(output_of({kernel_with("k", {{"fp64_ops", 1}})}),
              HasSubstr("fp64_ops no longer gated"));
}

TEST_F(StaticTest, NamesTheUsualCause) {
  start_with({kernel_with("k")});
  EXPECT_THAT(
      output_of({kernel_with("k", {{"fp64_ops", 2}, {"load_bits", 32}, {"global_loads", 16}})}),
      AllOf(HasSubstr("0 to 2 double-precision instructions: look for a literal without F"),
            HasSubstr("128 to 32 bits in the widest global load: look for a lost alignas"),
            HasSubstr("4 to 16 global loads")));
}

TEST_F(StaticTest, GatesPlainCountsOnlyThroughMetrics) {
  const Kernels edited{kernel_with("k", {{"fp64_ops", 9},
                                         {"tensor_ops", 1},
                                         {"tensor_batch", 2},
                                         {"async_copies", 1},
                                         {"global_loads", 9},
                                         {"store_bits", 0}})};
  start_with({kernel_with("k", {{"fp64_ops", 1}})});
  EXPECT_EQ(verdict_of(edited), Verdict::pass);
  situation_.policy.metrics["global_loads"] = {Better::lower, 0.0};
  EXPECT_EQ(verdict_of(edited), Verdict::regressed);
}

TEST_F(StaticTest, KeepsAnInstructionRuleThatMetricsReverses) {
  situation_.policy.metrics["fp64_ops"] = {Better::higher, 0.0};
  start_with({kernel_with("k")});
  EXPECT_EQ(verdict_of({kernel_with("k", {{"fp64_ops", 1}})}), Verdict::regressed);
}

TEST_F(StaticTest, NotesLargerCodeUntilAnUpdate) {
  start_with({kernel_with("k")});
  EXPECT_THAT(check({kernel_with("k", {{"code_bytes", 4224}})}).cases.at(0).notes, IsEmpty());
  const Kernels larger{kernel_with("k", {{"code_bytes", 8192}, {"registers", 30}})};
  EXPECT_EQ(verdict_of(larger), Verdict::pass);
  EXPECT_THAT(output_of(larger), HasSubstr("4096 to 8192 bytes of code"));
  EXPECT_THAT(update(larger), IsEmpty());
  EXPECT_THAT(check(larger).cases.at(0).notes, IsEmpty());
  EXPECT_EQ(recorded("k").at("registers"), 32);
}

TEST_F(StaticTest, GatesSizeAsAnEarlierBaselineDoesUntilAnUpdate) {
  start_with({kernel_with("k")});
  situation_.baseline->policy.metrics["code_bytes"] = {Better::lower, std::nullopt, 128};
  EXPECT_THAT(check({kernel_with("k")}).notes, IsEmpty());
  const Kernels larger{kernel_with("k", {{"code_bytes", 8192}})};
  EXPECT_EQ(verdict_of(larger), Verdict::regressed);
  EXPECT_THAT(update(larger), ElementsAre("code_bytes no longer gated"));
  EXPECT_EQ(verdict_of(larger), Verdict::pass);
}

TEST_F(StaticTest, TurnsADefaultCheckOffOnlyWithAVisibleUpdate) {
  for (const Metrics& harm : harms) {
    const std::string metric = harm.begin()->first;
    SCOPED_TRACE(metric);
    configure({});
    start_with({kernel_with("k")});
    Policy off;
    off.ungated = {metric};
    configure(off);
    EXPECT_EQ(verdict_of({kernel_with("k", harm)}), Verdict::regressed);
    EXPECT_THAT(update({kernel_with("k")}), ElementsAre(metric + " no longer gated"));
    EXPECT_EQ(verdict_of({kernel_with("k", harm)}), Verdict::pass);
    EXPECT_EQ(verdict_of({kernel_with("k", {{"warps_per_sm", 8}})}), Verdict::regressed);
    configure({});
    EXPECT_EQ(verdict_of({kernel_with("k", harm)}), Verdict::regressed);
  }
}

TEST_F(StaticTest, ForgetsTheHarnessKernelsOfAnEarlierBaseline) {
  start_with({kernel_with("k"), kernel_on("sm_75", "perfband::cuda::detail::hold_stream")});
  EXPECT_EQ(verdict_of({kernel_with("k")}), Verdict::pass);
  EXPECT_THAT(update({kernel_with("k")}), IsEmpty());
  EXPECT_EQ(situation_.baseline->cases.size(), 1U);
}

TEST_F(StaticTest, ComparesAKernelWhoseArchitectureLostItsSuffix) {
  limit({{"spills", 0}});
  start_with({kernel_on("sm_90a", "k")});
  EXPECT_EQ(verdict_of({kernel_with("k")}), Verdict::pass);
  EXPECT_EQ(verdict_of({kernel_with("k", {{"warps_per_sm", 8}})}), Verdict::regressed);
  const Kernels plain{kernel_with("k", {{"tensor_ops", 0}})};
  EXPECT_THAT(output_of(plain), HasSubstr("regressed  k [sm_90a] -> k [sm_90] tensor_ops"));
  EXPECT_THAT(update(plain), ElementsAre("tensor_ops lowered"));
  EXPECT_EQ(verdict_of(plain), Verdict::pass);
}

TEST_F(StaticTest, FailsOnADroppedArchitectureUntilItIsRecorded) {
  limit({{"spills", 0}});
  const Case older = kernel_on("sm_80", "k", {{"tensor_ops", 0}});
  const Kernels all{older, kernel_on("sm_89", "k"), kernel_on("sm_89", "j"), kernel_with("k")};
  for (const bool has_base : {false, true}) {
    start_with(all);
    if (has_base) pair_with(all);
    EXPECT_EQ(verdict_of({older, all[1], all[3]}), Verdict::pass) << "only a kernel is removed";
    EXPECT_EQ(verdict_of({kernel_on("sm_75", "other")}), Verdict::missing);
    const Kernels fewer{older, all[2]};
    EXPECT_EQ(verdict_of(fewer), Verdict::missing);
    EXPECT_THAT(
        output_of(fewer),
        AllOf(HasSubstr(
                  "k [sm_89]: its architecture is no longer built, so its cards now run k [sm_80]"),
              HasSubstr("k [sm_89]: 8 to 0 matrix"), HasSubstr("have no machine code")));
    EXPECT_THAT(update(fewer), ElementsAre("architecture dropped", "architecture dropped"));
    EXPECT_EQ(verdict_of(fewer), Verdict::pass);
  }
}

TEST_F(StaticTest, HoldsAnAddedArchitectureToWhatItsCardsRanBefore) {
  limit({{"spills", 0}});
  const Kernels before{kernel_on("sm_80", "k"), kernel_on("sm_90a", "k")};
  const auto adding = [&](const char* architecture, const Metrics& figures) {
    return Kernels{before[0], before[1], kernel_on(architecture, "k", figures)};
  };
  start_with(before);
  const Metrics lost{{"tensor_ops", 0}};
  EXPECT_EQ(verdict_of(adding("sm_86", {{"warps_per_sm", 48}})), Verdict::pass);
  EXPECT_EQ(verdict_of(adding("sm_75", lost)), Verdict::pass);
  EXPECT_EQ(verdict_of(adding("sm_90", lost)), Verdict::pass) << "its cards still run sm_90a";
  EXPECT_EQ(verdict_of(adding("sm_86", lost)), Verdict::regressed);
  EXPECT_THAT(output_of(adding("sm_86", lost)), HasSubstr("its cards ran k [sm_80] before"));
  EXPECT_THAT(update(adding("sm_86", lost)), ElementsAre("tensor_ops worse than in k [sm_80]"));
  EXPECT_EQ(verdict_of(adding("sm_86", lost)), Verdict::pass);
}

TEST_F(StaticTest, DoesNotCallLargerCodeASlowdown) {
  Policy stated;
  stated.metrics["code_bytes"] = {};
  configure(stated);
  start_with({kernel_with("k")});
  const Kernels larger{kernel_with("k", {{"code_bytes", 8192}})};
  EXPECT_EQ(verdict_of(larger), Verdict::regressed);
  EXPECT_THAT(output_of(larger), AllOf(HasSubstr("only the size"), Not(HasSubstr("slow"))));
}

TEST_F(StaticTest, PassesABaselineWithoutInstructionsAndAddsThemWithNoCreep) {
  start_with({kernel_with("k")});
  for (const char* metric : {"fp64_ops", "tensor_ops", "async_copies", "load_bits", "store_bits"}) {
    recorded("k").erase(metric);
  }
  const Kernels now{kernel_with("k", {{"fp64_ops", 3}, {"code_bytes", 4224}})};
  EXPECT_EQ(verdict_of(now), Verdict::pass);
  EXPECT_THAT(update(now), IsEmpty());
  EXPECT_EQ(recorded("k").at("fp64_ops"), 3);
  EXPECT_EQ(recorded("k").at("code_bytes"), 4096);
  EXPECT_FALSE(check(now).cases.at(0).record);

  Baseline edited = *situation_.baseline;
  edited.cases.begin()->second.expected.metrics.erase("tensor_ops");
  EXPECT_EQ(changes_between(*situation_.baseline, edited).at(0).effect, Effect::loosens);
}

TEST_F(StaticTest, ShowsARetuningAsOneRowAndTradesOccupancyAndSize) {
  start_with({kernel_with("k<8>")});
  situation_.baseline->cases.begin()->second.note = "hot";
  const Kernels tuned{kernel_with("k<16>", {{"warps_per_sm", 16}, {"code_bytes", 9000}})};
  EXPECT_EQ(check(tuned).cases.size(), 1U);
  EXPECT_THAT(output_of(tuned), AllOf(HasSubstr("pass     k<8> -> k<16> [sm_90]\n"),
                                      HasSubstr("8 to 2 blocks"), HasSubstr("4096 to 9000 bytes")));
  EXPECT_THAT(update(tuned), IsEmpty());
  EXPECT_EQ(situation_.baseline->cases.size(), 1U);
  EXPECT_EQ(situation_.baseline->cases.at("k<16> [sm_90]").note, "hot");
}

TEST_F(StaticTest, GatesWhatMetricsNamesAcrossRetuning) {
  Policy exact;
  exact.metrics["warps_per_sm"] = {Better::higher, 0.0};
  configure(exact);
  start_with({kernel_with("k<8>")});
  const Kernels tuned{kernel_with("k<16>", {{"warps_per_sm", 16}})};
  EXPECT_EQ(verdict_of(tuned), Verdict::regressed);
  configure({});
  EXPECT_EQ(verdict_of(tuned), Verdict::regressed);
  EXPECT_THAT(update(tuned), ElementsAre("warps_per_sm no longer gated across retuning"));
}

TEST_F(StaticTest, LetsNothingHideInAnAmbiguousMatch) {
  const Metrics spilling{{"spills", 20}};
  start_with({kernel_with("k<16>", spilling), kernel_with("k<64>")});
  EXPECT_EQ(verdict_of({kernel_with("k<8>", spilling), kernel_with("k<128>")}), Verdict::pass);
  const Kernels between{kernel_with("k<32>", spilling), kernel_with("k<128>")};
  EXPECT_EQ(verdict_of(between), Verdict::regressed);
  EXPECT_THAT(output_of(between), HasSubstr("could as well have replaced k<64>"));
  EXPECT_THAT(update(between), ElementsAre("spills worse than in k<64> [sm_90]"));
}

TEST_F(StaticTest, WithLimitsLetsKernelsComeAndGo) {
  start_with({kernel_with("a"), kernel_with("b")});
  const Kernels now{kernel_with("a"), kernel_with("c", {{"registers", 24}})};
  EXPECT_EQ(verdict_of(now), Verdict::missing);
  limit({{"stack_bytes", 0}});
  EXPECT_EQ(verdict_of(now), Verdict::missing) << "the limits are not reviewed yet";
  EXPECT_THAT(update({kernel_with("a"), kernel_with("b")}), ElementsAre(HasSubstr("come and go")));
  EXPECT_EQ(verdict_of(now), Verdict::pass);
  EXPECT_THAT(output_of(now), HasSubstr("b [sm_90]: it was removed"));
  EXPECT_EQ(check({kernel_with("a"), kernel_with("b")}, {"b [sm_90]"}).verdict, Verdict::missing);
  EXPECT_EQ(check({kernel_with("c")}, {"c [sm_90]"}).verdict, Verdict::error);
  EXPECT_THAT(update(now), ElementsAre("case deleted"));
}

TEST_F(StaticTest, FailsPastALimitUntilAnUpdateMakesAnException) {
  limit({{"stack_bytes", 0}});
  start_with({kernel_with("a")});
  const auto with_stack = [](const char* name, double bytes) {
    return Kernels{kernel_with("a"), kernel_with(name, {{"stack_bytes", bytes}})};
  };
  EXPECT_EQ(verdict_of(with_stack("b<1>", 256)), Verdict::regressed);
  EXPECT_THAT(output_of(with_stack("b<1>", 256)), HasSubstr("is 256, past its limit of 0"));
  EXPECT_THAT(update(with_stack("b<1>", 256)),
              ElementsAre("exception to the limit on stack_bytes"));
  EXPECT_EQ(verdict_of(with_stack("b<1>", 256)), Verdict::pass);
  EXPECT_EQ(verdict_of(with_stack("b<2>", 256)), Verdict::pass);
  EXPECT_EQ(verdict_of(with_stack("b<2>", 264)), Verdict::regressed);
  EXPECT_EQ(verdict_of(with_stack("c", 256)), Verdict::regressed);
}

TEST_F(StaticTest, HoldsTheStricterLimitUntilAnUpdate) {
  limit({{"registers", 40}});
  start_with({kernel_with("a")});
  limit({{"registers", 64}});
  EXPECT_EQ(verdict_of({kernel_with("a", {{"registers", 48}})}), Verdict::regressed);
  limit({{"registers", 24}});
  EXPECT_EQ(verdict_of({kernel_with("a")}), Verdict::regressed);
  EXPECT_THAT(update({kernel_with("a")}), ElementsAre("exception to the limit on registers"));
  limit({{"registers", 64}});
  EXPECT_THAT(update({kernel_with("a")}), ElementsAre("registers limit raised"));
}

TEST_F(StaticTest, DoesNotPassALimitThatItCannotCheck) {
  limit({{"fp64_ops", 0}});
  Case unread = kernel_with("a");
  unread.metrics.erase("fp64_ops");
  EXPECT_THAT(output_of({unread}), AllOf(HasSubstr("error"), HasSubstr("cannot be checked")));
}

TEST_F(StaticTest, TellsOfANewKernelsStackWithoutLimits) {
  start_with({kernel_with("a")});
  EXPECT_THAT(output_of({kernel_with("a"), kernel_with("b", {{"stack_bytes", 256}})}),
              HasSubstr("b [sm_90]: it has 256 bytes of stack: look for an array"));
}

TEST_F(StaticTest, ThatIsAdvisoryNeverFailsOnKernels) {
  situation_.policy.advisory = true;
  start_with({kernel_with("a"), kernel_with("b")});
  const TestResult result = check({kernel_with("a", {{"spills", 9}}), kernel_with("c")});
  EXPECT_EQ(result.verdict, Verdict::regressed);
  EXPECT_FALSE(fails(result));
  situation_.baseline->policy.advisory = false;
  EXPECT_TRUE(fails(check({kernel_with("a"), kernel_with("c")})));
}

TEST_F(StaticTest, ComparesAnUnrecordedKernelWithTheBases) {
  limit({{"spills", 0}});
  start_with({kernel_with("a")});
  pair_with({kernel_with("a"), kernel_with("b<1>")});
  for (const char* name : {"b<1>", "b<2>"}) {
    EXPECT_EQ(verdict_of({kernel_with("a"), kernel_with(name)}), Verdict::pass);
    for (const Metrics& harm : harms) {
      EXPECT_EQ(verdict_of({kernel_with("a"), kernel_with(name, harm)}), Verdict::regressed);
    }
  }
  const Kernels worse{kernel_with("a"), kernel_with("b<1>", {{"fp64_ops", 1}})};
  EXPECT_THAT(update(worse), IsEmpty());
  EXPECT_EQ(verdict_of(worse), Verdict::pass);
  EXPECT_THAT(output_of(worse), HasSubstr("loosens the gate: b<1> [sm_90] is worse than in the"));
}

TEST_F(StaticTest, KeepsAGainThatOnlyTheBaseHas) {
  const Kernels spilling{kernel_with("a", {{"spills", 9}})};
  start_with(spilling);
  pair_with({kernel_with("a")});
  EXPECT_EQ(verdict_of(spilling), Verdict::regressed);
  EXPECT_THAT(output_of(spilling), HasSubstr("say why in a \"note\""));
  situation_.baseline->cases.begin()->second.note = "the gain was a bug";
  EXPECT_EQ(verdict_of(spilling), Verdict::pass);
  EXPECT_EQ(check(spilling).loosenings.size(), 1U);
}

TEST_F(StaticTest, DoesNotBlameAChangeForItsBase) {
  start_with({kernel_with("a")});
  pair_with({kernel_with("a", {{"spills", 9}})});
  EXPECT_EQ(verdict_of({kernel_with("a", {{"spills", 9}})}), Verdict::drifted);
  const Kernels worse{kernel_with("a", {{"spills", 10}})};
  EXPECT_EQ(verdict_of(worse), Verdict::regressed);
  EXPECT_THAT(update(worse), ElementsAre("spills raised"));
  EXPECT_EQ(verdict_of(worse), Verdict::pass);
  EXPECT_THAT(check(worse).loosenings, IsEmpty());
}

TEST_F(StaticTest, IsJudgedByTheBaseAloneWithNoProfile) {
  start_with({kernel_with("a<1>"), kernel_with("b")});
  situation_.other_profiles["nvcc-12.9"] = *std::exchange(situation_.baseline, {});
  situation_.absent_folder = "baselines/nvcc-13.0";
  pair_with({kernel_with("a<1>"), kernel_with("b")});
  EXPECT_EQ(verdict_of({kernel_with("a<2>"), kernel_with("b"), kernel_with("c")}), Verdict::pass);
  EXPECT_EQ(verdict_of({kernel_with("a<2>", harms[0]), kernel_with("b")}), Verdict::regressed);
  EXPECT_EQ(verdict_of({kernel_with("a<1>")}), Verdict::missing);
}

TEST_F(StaticTest, DoesNotPassOnLimitsAloneWhereTheBaseCouldNotBeRead) {
  limit({{"spills", 0}});
  pair_with({});
  base_.reset();
  EXPECT_EQ(verdict_of({kernel_with("a")}), Verdict::new_case);
  situation_.absent_folder = "baselines/nvcc-13.0";
  EXPECT_EQ(verdict_of({kernel_with("a")}), Verdict::skipped);
}

TEST_F(StaticTest, LetsNoLaunchHideLostOccupancy) {
  const auto launched = [](double threads, double registers, double warps) {
    return Kernels{kernel_with("k", {{"block_threads", threads},
                                     {"registers", registers},
                                     {"warps_per_sm", warps},
                                     {"dynamic_shared_bytes", 0}})};
  };
  start_with({kernel_with("k", {{"registers", 40}, {"warps_per_sm", 48}})});
  EXPECT_EQ(verdict_of(launched(1024, 40, 32)), Verdict::pass) << "the kernel has not changed";
  EXPECT_EQ(verdict_of(launched(1024, 64, 32)), Verdict::regressed);
  update(launched(1024, 40, 32));
  EXPECT_EQ(recorded("k").at("warps_per_sm"), 32);
  EXPECT_EQ(verdict_of(launched(1024, 64, 32)), Verdict::pass);

  start_with(launched(768, 40, 48));
  EXPECT_EQ(verdict_of(launched(1024, 40, 32)), Verdict::regressed);
  start_with(launched(1024, 32, 64));
  update(launched(768, 32, 48));
  EXPECT_THAT(update(launched(256, 32, 64)), ElementsAre("declared launch changed"));
  start_with(launched(576, 56, 36));
  EXPECT_THAT(output_of(launched(384, 57, 36)), HasSubstr("at the old one, it has lost occupancy"));
}

TEST_F(StaticTest, ShowsANewToolkitBesideTheLastAndIsSkipped) {
  limit({{"stack_bytes", 0}});
  const Case excepted = kernel_with("b", {{"stack_bytes", 8}});
  start_with({kernel_with("a"), excepted});
  situation_.other_release = {"nvcc-12.9", *std::exchange(situation_.baseline, {})};
  situation_.absent_folder = "baselines/nvcc-13.0";
  const Kernels now{kernel_with("a", {{"spills", 4}}), excepted};
  EXPECT_EQ(verdict_of(now), Verdict::skipped);
  EXPECT_THAT(output_of(now), AllOf(HasSubstr("since nvcc-12.9, 0 to 4 spill instructions"),
                                    HasSubstr("1 worse, 0 better, 1 alike")));
  EXPECT_EQ(verdict_of({kernel_with("a", {{"stack_bytes", 8}}), excepted}), Verdict::regressed);
}

TEST(KernelRelease, IsTheLatestBeforeOrElseTheFirstAfter) {
  const std::vector<std::string> all{"h100", "nvcc-12.10", "nvcc-12.9", "nvcc-13.1", "nvcc-13.x"};
  EXPECT_EQ(neighbouring_release("nvcc-13.0", all), "nvcc-12.10");
  EXPECT_EQ(neighbouring_release("nvcc-12.9", all), "nvcc-12.10");
  EXPECT_EQ(neighbouring_release("h100", all), std::nullopt);
  EXPECT_EQ(neighbouring_release("nvcc-13.0", {"nvcc-13.0"}), std::nullopt);
}

TEST(KernelFamily, IsATemplatesName) {
  for (const char* name : {"k<8> [sm_90]", "k(int*) [sm_90]", "k #2 [sm_90]", "k [sm_90]"}) {
    EXPECT_TRUE(is_in_family(name, "k")) << name;
  }
  for (const char* name : {"k2<8> [sm_90]", "k::j<8> [sm_90]", "k<int>/64"}) {
    EXPECT_FALSE(is_in_family(name, "k")) << name;
  }
}

// Whatever happens to the kernels: an update makes the test pass, a second one changes nothing, and
// a regression that it records is listed as loosening.
TEST_F(StaticTest, SettlesWithOneVisibleUpdate) {
  std::mt19937 random(14);
  const auto some_kernels = [&] {
    Kernels kernels{
        kernel_with("plain", random() % 4 == 0 ? harms[random() % std::size(harms)] : Metrics())};
    for (int tile = 1; tile <= 32; tile *= 2) {
      if (random() % 2 == 0) continue;
      Metrics figures = random() % 3 == 0 ? harms[random() % std::size(harms)] : Metrics();
      kernels.push_back(kernel_with("k<" + std::to_string(tile) + ">", figures));
    }
    return kernels;
  };
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    limit(round % 2 == 0 ? Metrics() : Metrics{{"spills", 0}});
    start_with(some_kernels());
    const Kernels now = some_kernels();
    const bool regressed = verdict_of(now) == Verdict::regressed;
    const auto loosening = update(now);
    if (regressed) {
      ASSERT_THAT(loosening, Contains(testing::Ne("case deleted")));
    }
    ASSERT_EQ(verdict_of(now), Verdict::pass);
    ASSERT_EQ(situation_.baseline->cases.size(), now.size());
    ASSERT_FALSE(plan_update(situation_.baseline, check(now), {}).baseline);
  }
}

}  // namespace
}  // namespace perfband
