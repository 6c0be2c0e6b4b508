#include "binaries.hpp"
#include "judge/kernel_rules.hpp"
#include "measure/kernel_evidence.hpp"
#include "report/kernel_words.hpp"
#include "support.hpp"

namespace perfband {
namespace {

Metrics metrics_of(const TestFunction& kernel) {
  return cases_in(program(module_of({kernel}))).cases.at(0).metrics;
}

std::vector<std::string> failing(const Metrics& before, const Metrics& after, Policy policy = {}) {
  policy = with_kernel_defaults(policy);
  std::vector<std::string> names;
  for (const auto& [name, rule] : policy.metrics) {
    if (locate(before.at(name), after.at(name), metric_band(policy, {}, rule)) == Position::worse) {
      names.push_back(name);
    }
  }
  return names;
}

TEST(KernelGate, FailsOnAnyGrowthInStackOrSpillsThoughRegistersFall) {
  EXPECT_THAT(failing(metrics_of({"k", 56, 1000, 100}), metrics_of({"k", 32, 1008, 101})),
              ElementsAre("spills", "stack_bytes"));
}

TEST(KernelGate, FailsOnRegistersAndSharedMemoryOnlyWhenOccupancyFalls) {
  const Metrics before = metrics_of({"k", 24});
  EXPECT_THAT(failing(before, metrics_of({"k", 32, 0, 0, 28 * 1024})), IsEmpty());
  EXPECT_THAT(failing(before, metrics_of({"k", 33})), ElementsAre("warps_per_sm"));
  EXPECT_THAT(failing(before, metrics_of({"k", 24, 0, 0, 29 * 1024})), ElementsAre("warps_per_sm"));
}

Policy with_stated_tolerance() {
  Policy policy;
  policy.metrics["code_bytes"] = {};
  return policy;
}

TEST(KernelGate, GivesCodeSizeAStatedBand) {
  Metrics before = metrics_of({"k"});
  Metrics after = before;
  before["code_bytes"] = 12800;
  after["code_bytes"] = 13440;
  EXPECT_THAT(failing(before, after, with_stated_tolerance()), IsEmpty());
  after["code_bytes"] = 13568;
  EXPECT_THAT(failing(before, after), IsEmpty());
  EXPECT_THAT(failing(before, after, with_stated_tolerance()), ElementsAre("code_bytes"));
}

TEST(KernelGate, LetsASmallKernelGrowByOneStepOfPadding) {
  Metrics after = metrics_of({"k"});
  after["code_bytes"] += 128;
  EXPECT_THAT(failing(metrics_of({"k"}), after, with_stated_tolerance()), IsEmpty());
  after["code_bytes"] += 128;
  EXPECT_THAT(failing(metrics_of({"k"}), after, with_stated_tolerance()),
              ElementsAre("code_bytes"));
}

TEST(KernelGate, KeepsTheUsersExactLimits) {
  Policy exact;
  exact.metrics = {{"registers", {Better::lower, 0.0}}, {"code_bytes", {Better::lower, 0.0}}};
  EXPECT_THAT(failing(metrics_of({"k", 24}), metrics_of({"k", 25}), exact),
              ElementsAre("registers"));
  EXPECT_EQ(with_kernel_defaults(exact).metrics.at("code_bytes").tolerance, 0.0);
}

TEST(KernelExplanation, TellsOfLostOccupancyInBlocks) {
  EXPECT_THAT(explain_kernel(metrics_of({"k", 32}), metrics_of({"k", 41})),
              ElementsAre("32 to 41 registers: 8 to 5 blocks an SM at 256 threads"));
}

TEST(KernelExplanation, UsesWarpsWhenTheBlockSizeChanged) {
  Metrics after = metrics_of({"k"});
  after["block_threads"] = 384;
  after["warps_per_sm"] = 60;
  EXPECT_THAT(explain_kernel(metrics_of({"k"}), after),
              ElementsAre("256 to 384 threads a block: 64 to 60 warps an SM"));
}

TEST(KernelExplanation, TellsSpillsFromLocalArrays) {
  EXPECT_THAT(explain_kernel(metrics_of({"k", 32}), metrics_of({"k", 30, 192, 182})),
              ElementsAre("0 to 182 spill instructions",
                          "0 to 192 bytes of stack: values no longer fit in registers",
                          "32 to 30 registers"));
  EXPECT_THAT(explain_kernel(metrics_of({"k"}), metrics_of({"k", 16, 128})),
              ElementsAre(HasSubstr("array indexed at run time")));
}

TEST(KernelExplanation, CopesWithAnyMetricMissing) {
  const Metrics before = metrics_of({"k", 32});
  const Metrics after = metrics_of({"k", 41, 8, 2, 2048});
  EXPECT_THAT(explain_kernel({}, after), IsEmpty());
  for (const auto& metric : before) {
    Metrics edited = before;
    edited.erase(metric.first);
    EXPECT_THAT(explain_kernel(edited, after), Not(IsEmpty())) << metric.first;
  }
}

class ChangedKernels : public testing::Test {
 protected:
  std::vector<std::string> between(const std::string& base, const std::string& candidate) {
    write_file_atomically(folder_.path() / "base", base);
    write_file_atomically(folder_.path() / "candidate", candidate);
    return changed_kernels(folder_.path() / "base", folder_.path() / "candidate");
  }

  ScratchFolder folder_;
};

TEST_F(ChangedKernels, ListsOnlyThoseThatDiffer) {
  EXPECT_THAT(between(program(module_of({{"same"}, {"grown", 16}, {"old"}})),
                      program(module_of({{"same"}, {"grown", 20}, {"added"}}))),
              ElementsAre("kernel grown [sm_90] changed: 16 to 20 registers",
                          "kernel added [sm_90] is new", "kernel old [sm_90] is gone"));
}

TEST_F(ChangedKernels, CutsALongList) {
  std::vector<TestFunction> many{{"k"}};
  for (int index = 0; index < 25; ++index) many.push_back({"k" + std::to_string(index)});
  const auto lines = between(program(module_of({{"k"}})), program(module_of(many)));
  ASSERT_EQ(lines.size(), 11U);
  EXPECT_EQ(lines.back(), "and 15 more kernels");
}

TEST_F(ChangedKernels, SaysNothingOfProgramsWithoutKernels) {
  EXPECT_THAT(between("#!/bin/sh\n", program(module_of({{"k"}}))), IsEmpty());
  EXPECT_THAT(between(program(module_of({{"k"}})), program("damaged")), IsEmpty());
  EXPECT_THAT(changed_kernels("/no/such/base", "python3"), IsEmpty());
}

}  // namespace
}  // namespace perfband
