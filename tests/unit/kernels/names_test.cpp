#include "model/kernel_name.hpp"

#include "binaries.hpp"
#include "support.hpp"

namespace perfband {
namespace {

using testing::MatchesRegex;

std::string shown(std::string_view symbol) {
  return shorten_kernel_name(parse_kernel_name(symbol).name);
}

std::string sized(const std::string& identifier) {
  return std::to_string(identifier.size()) + identifier;
}

std::string anonymous(const std::string& file, const std::string& ending = "09d379b9") {
  return sized(fmt::format("_GLOBAL__N__479c501e_{}_{}_{}", file.size(), file, ending));
}

TestFunction local_kernel(std::string symbol) { return {std::move(symbol), 16, 0, 0, 0, true}; }

TEST(KernelNames, AreDemangledWithoutParameters) {
  EXPECT_EQ(shown("plain_c"), "plain_c");
  EXPECT_EQ(shown("_ZN2ns4gemmI3BoxIfELi16EEEvPT_"), "ns::gemm<Box<float>, 16>");
  EXPECT_EQ(shown("_Z1kI3BoxIfEEvPFviE"), "k<Box<float>>");
}

TEST(KernelNames, LoseWhatChangesBetweenBuilds) {
  EXPECT_EQ(shown("_ZN" + anonymous("a_cu") + "4anonEPf"), "anon");
  EXPECT_EQ(shown("_ZN4vec3" + anonymous("a_cu", "09d379b9_41234") + "4anonEPf"), "vec3::anon");
  EXPECT_EQ(shown("_ZN" + anonymous(std::string(160, 'f')) + "4anonEPf"), "anon");
  EXPECT_EQ(shown("__nv_static_25__479c501e_4_a_cu_09d379b9__Z5spillPfi"), "spill");
  EXPECT_EQ(shown("_Z4eachIZN34_INTERNAL_479c501e_4_a_cu_09d379b92goEPfEUliE_EvT_"),
            "each<go(float*)::{lambda(int)#1}>");
}

TEST(KernelNames, LoseTheVersionAndArchitecturesOfCubAndThrust) {
  for (const char* inner : {"CUB_300001_SM_900", "CUB_200802_SM_800_900", "_V_300100_SM_900",
                            "THRUST_300001_SM_900_NS"}) {
    EXPECT_EQ(shown("_ZN3cub" + sized(inner) + "11EmptyKernelIvEEvv"), "cub::EmptyKernel<void>");
  }
  EXPECT_EQ(shown("_ZN9CUB_TOOLS1kEv"), "CUB_TOOLS::k");
}

TEST(KernelNames, KeepTheirHashForEver) {
  EXPECT_EQ(shorten_kernel_name("cub::Reduce<" + std::string(90, 'n') + "::Policy, float>"),
            "cub::Reduce<Policy, float> ~75ff9057");
}

TEST(KernelNames, StayShortAndDistinct) {
  std::string start = "Sort<";
  for (int argument = 0; argument < 40; ++argument) start += "float, ";
  const std::string first = shorten_kernel_name(start + "1>");
  EXPECT_LE(first.size(), 100U);
  EXPECT_THAT(first, MatchesRegex("Sort<(float, )+\\.\\.\\.> ~[0-9a-f]{8}"));
  EXPECT_NE(first, shorten_kernel_name(start + "2>"));
  EXPECT_EQ(shorten_kernel_name(std::string(500, 'x')).size(), 100U);
}

TEST(KernelNames, AreStableEvenPastTheDemanglersLimit) {
  const auto symbol = [](const char* ending, const char* last) {
    return "_ZN7cutlass" + anonymous("a_cu", ending) + "6KernelI" + std::string(1100, 'f') + last +
           "EEvv";
  };
  EXPECT_THAT(shown(symbol("1", "i")), MatchesRegex("cutlass::Kernel<.*> ~[0-9a-f]{8}"));
  EXPECT_EQ(shown(symbol("1", "i")), shown(symbol("22", "i")));
  EXPECT_NE(shown(symbol("1", "i")), shown(symbol("1", "d")));
}

TEST(KernelNames, HoldNoControlBytes) { EXPECT_EQ(shown("a\x1b[2J\xff"), "a\\x1b[2J\\xff"); }

TEST(KernelNames, TellNamesakesApart) {
  EXPECT_THAT(names_in(program(module_of({{"_Z1kPf"}, {"_Z1kPd"}}))),
              ElementsAre("k(double*) [sm_90]", "k(float*) [sm_90]"));
  EXPECT_THAT(names_in(program(module_of({local_kernel("_ZN" + anonymous("b_cu") + "1kEv")}) +
                               module_of({local_kernel("_ZN" + anonymous("a_cu") + "1kEv")}))),
              ElementsAre("k in a_cu [sm_90]", "k in b_cu [sm_90]"));
  const std::string copy = module_of({local_kernel("_Z1kv")});
  EXPECT_THAT(names_in(program(copy + copy + copy)),
              ElementsAre("k #2 [sm_90]", "k #3 [sm_90]", "k [sm_90]"));
  EXPECT_THAT(names_in(program(copy + copy + module_of({{"k #2"}}))),
              ElementsAre("k #2 #2 [sm_90]", "k #2 [sm_90]", "k [sm_90]"));
}

TEST(KernelNames, GiveCopiesOfATemplateOneCaseWithTheWorstFigures) {
  const auto cases =
      cases_in(program(module_of({{"_Z1kIfEvv", 40, 0}}) + module_of({{"_Z1kIfEvv", 32, 64}})))
          .cases;
  ASSERT_EQ(cases.size(), 1U);
  EXPECT_EQ(cases[0].metrics.at("registers"), 40);
  EXPECT_EQ(cases[0].metrics.at("stack_bytes"), 64);
}

}  // namespace
}  // namespace perfband
