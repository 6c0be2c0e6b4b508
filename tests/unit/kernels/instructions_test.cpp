// tests/e2e/test_kernels_compiled.py checks each opcode on what nvcc really writes.
#include "binaries.hpp"
#include "support.hpp"

namespace perfband {
namespace {

constexpr std::uint64_t dfma = 0x22b;
constexpr std::uint64_t hmma = 0x23c;
constexpr std::uint64_t ldg = 0x981;

TestFunction function_of(const std::string& symbol, const std::string& code) {
  TestFunction function{symbol};
  function.code = code;
  return function;
}

TEST(KernelInstructions, IncludeThoseOfCalledFunctions) {
  TestFunction kernel = function_of("k", instruction(ldg, 4) + instruction(dfma));
  kernel.callees = {2, 2};
  TestFunction callee = function_of("f", instruction(ldg, 6) + instruction(dfma));
  callee.is_kernel = false;
  Metrics metrics = cases_in(module_of({kernel, callee})).cases.at(0).metrics;
  EXPECT_EQ(metrics["fp64_ops"], 2);
  EXPECT_EQ(metrics["global_loads"], 2);
  EXPECT_EQ(metrics["load_bits"], 128);
}

TEST(KernelInstructions, AreTheWorstOfATemplatesCopies) {
  const std::string good = module_of({function_of("k", instruction(ldg, 6) + instruction(hmma))});
  const std::string bad = module_of({function_of("k", instruction(ldg, 4) + instruction(dfma))});
  for (const std::string& both : {good + bad, bad + good}) {
    Metrics metrics = cases_in(both).cases.at(0).metrics;
    EXPECT_EQ(metrics["fp64_ops"], 1);
    EXPECT_EQ(metrics["tensor_ops"], 0);
    EXPECT_EQ(metrics["load_bits"], 32);
  }
}

TEST(KernelInstructions, AreNotGuessedOnAnUncheckedArchitecture) {
  for (const std::uint32_t architecture : {70, 72, 91, 130}) {
    const Measurement read =
        cases_in(container(entry(cubin({function_of("k", instruction(dfma))}), architecture)));
    EXPECT_EQ(read.cases.at(0).metrics.count("fp64_ops"), 0U);
    EXPECT_THAT(read.notes.at(0), HasSubstr("its instructions are not checked"));
  }
}

TEST(KernelInstructions, OfTheHarnessMakeNoCase) {
  const Measurement read = cases_in(module_of(
      {{"_ZN8perfband4cuda6detail11hold_streamEv"}, {"_ZN8perfband4cuda6detail4mineEv"}}));
  ASSERT_EQ(read.cases.size(), 1U);
  EXPECT_EQ(read.cases[0].name, "perfband::cuda::detail::mine [sm_90]");
}

TEST(KernelInstructions, MustBeWhole) {
  EXPECT_THAT(error_of([] { cases_in(module_of({function_of("k", instruction(dfma) + "x")})); }),
              HasSubstr("ends inside an instruction"));
}

TEST(KernelLaunch, SetsTheOccupancyByTheFirstPatternThatMatches) {
  const Measurement read =
      cases_in(module_of({{"big", 40}, {"other", 40}, {"pooled", 40}}),
               {{"^big", 1024, 0}, {"^(big|pooled)", {}, 100UL * 1024}, {"^typo", 32, 0}});
  EXPECT_EQ(read.cases.at(0).metrics.at("warps_per_sm"), 32);
  EXPECT_EQ(read.cases.at(1).metrics.at("warps_per_sm"), 48);
  EXPECT_EQ(read.cases.at(1).metrics.count("dynamic_shared_bytes"), 0U);
  EXPECT_EQ(read.cases.at(2).metrics.at("warps_per_sm"), 16);
  EXPECT_THAT(read.notes, ElementsAre(HasSubstr("LAUNCH '^typo' applies to no kernel")));
}

TEST(KernelLaunch, ThatCannotStartIsAnError) {
  for (const DeclaredLaunch& launch : {DeclaredLaunch{"k", 1024, 0}, {"k", 32, 228UL * 1024}}) {
    const Case read = cases_in(module_of({{"k", 72}}), {launch}).cases.at(0);
    EXPECT_EQ(read.status, Status::error);
    EXPECT_THAT(read.message, HasSubstr("does not fit on an SM"));
  }
  EXPECT_THAT(error_of([] {
                cases_in(module_of({{"k"}}), {{"k(", 32, 0}});
              }),
              HasSubstr("LAUNCH 'k(' is not a regular expression"));
}

}  // namespace
}  // namespace perfband
