#include "model/retuning.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "base/text.hpp"
#include "support.hpp"

namespace perfband {
namespace {

KernelFigures without_figures(const std::vector<std::string>& names) {
  static const Metrics none;
  KernelFigures kernels;
  for (const std::string& name : names) kernels.emplace(name, &none);
  return kernels;
}

// "old > new", with the rivals after a bar. Names without an architecture get sm_90.
std::vector<std::string> retunings(std::vector<std::string> gone,
                                   std::vector<std::string> appeared) {
  for (auto* names : {&gone, &appeared}) {
    for (std::string& name : *names) name += ends_with(name, "]") ? "" : " [sm_90]";
  }
  std::vector<std::string> lines;
  for (const auto& [name, found] :
       match_retuned(without_figures(gone), without_figures(appeared))) {
    const std::string rivals = found.rivals.empty() ? "" : " | " + join(found.rivals, " ");
    lines.push_back(
        replace_all(fmt::format("{} > {}{}", found.replaced, name, rivals), " [sm_90]", ""));
  }
  return lines;
}

TEST(Retuning, MatchesOnlyOneTemplateOnOneArchitecture) {
  EXPECT_THAT(retunings({"gemm<64, 8>"}, {"gemm<128, 16, true>"}),
              ElementsAre("gemm<64, 8> > gemm<128, 16, true>"));
  EXPECT_THAT(retunings({"gemm<64>", "scan<1> [sm_80]", "sort [sm_100]"},
                        {"gemv<64>", "ns::gemm<64>", "scan<2>", "sort [sm_100a]"}),
              IsEmpty());
  EXPECT_THAT(retunings({"k<1> [sm_90a]"}, {"k<2>"}), ElementsAre("k<1> [sm_90a] > k<2>"));
}

TEST(Retuning, MatchesANumberedSuccessorButNotAnotherType) {
  for (const char* name : {"gelu2", "gelu", "gelu_4", "gelu_v2", "gelu12<float>", "gelu3<8>"}) {
    EXPECT_THAT(retunings({"gelu3"}, {name}), ElementsAre(std::string("gelu3 > ") + name));
  }
  EXPECT_THAT(retunings({"copy_f32", "sum_int8", "a1"}, {"copy_f16", "sum_int32", "b1"}),
              IsEmpty());
  EXPECT_THAT(retunings({"k1<8>", "k2<64>"}, {"k1<64>", "k3<8>"}),
              ElementsAre("k1<8> > k1<64>", "k2<64> > k3<8>"));
}

TEST(Retuning, KeepsTypesTogetherHoweverFarTheNumbersMove) {
  EXPECT_THAT(retunings({"k<double, 16>", "k<float, 256>"}, {"k<double, 256>", "k<float, 16>"}),
              ElementsAre("k<double, 16> > k<double, 256>", "k<float, 256> > k<float, 16>"));
  EXPECT_THAT(retunings({"k<float2, 1>", "k<float4, 8>"}, {"k<float4, 1>", "k<float2, 8>"}),
              ElementsAre("k<float2, 1> > k<float2, 8>", "k<float4, 8> > k<float4, 1>"));
}

TEST(Retuning, KeepsTypesTogetherWhenArgumentsMoveOrAreAdded) {
  EXPECT_THAT(retunings({"k<float, true>", "k<half, true>"}, {"k<true, half>", "k<true, float>"}),
              ElementsAre("k<float, true> > k<true, float>", "k<half, true> > k<true, half>"));
  EXPECT_THAT(retunings({"k<a, b>", "k<a, c>"}, {"k<a, int, c>", "k<a, int, b>"}),
              ElementsAre("k<a, b> > k<a, int, b>", "k<a, c> > k<a, int, c>"));
  EXPECT_THAT(retunings({"k<16>", "k<64>"}, {"k<32, true>"}),
              ElementsAre("k<16> > k<32, true> | k<64>"));
}

TEST(Retuning, ReadsNumbersInsideArguments) {
  EXPECT_THAT(retunings({"k<Tile<16, 8>, 4u>", "k<Tile<256, 8>, 4u>"},
                        {"k<Tile<512, 8>, 4u>", "k<Tile<32, 8>, 4u>"}),
              ElementsAre("k<Tile<16, 8>, 4u> > k<Tile<32, 8>, 4u>",
                          "k<Tile<256, 8>, 4u> > k<Tile<512, 8>, 4u>"));
}

TEST(Retuning, KeepsOverloadsApart) {
  EXPECT_THAT(retunings({"k<1>(int*)", "k<9>(float*)"}, {"k<2>(float*)", "k<8>(int*)"}),
              ElementsAre("k<9>(float*) > k<2>(float*)", "k<1>(int*) > k<8>(int*)"));
}

TEST(Retuning, NamesTheRivalsOfAnAmbiguousMatch) {
  EXPECT_THAT(retunings({"k<16>", "k<64>"}, {"k<128>", "k<32>"}),
              ElementsAre("k<64> > k<128>", "k<16> > k<32> | k<64>"));
  EXPECT_THAT(retunings({"k<16>", "k<64>"}, {"k<32>"}), ElementsAre("k<16> > k<32> | k<64>"));
  EXPECT_THAT(retunings({"k<a, ...> ~00000001", "k<a, ...> ~99999999"}, {"k<a, ...> ~00000002"}),
              ElementsAre(HasSubstr("| k<a, ...> ~99999999")));
}

TEST(Retuning, HoldsALeftOverToOneThatItMayAsWellHaveReplaced) {
  EXPECT_THAT(retunings({"k<float, 64>"}, {"k<double, 32>", "k<float, 128>", "k<float, 32>"}),
              ElementsAre("k<float, 64> > k<float, 128>", " > k<float, 32> | k<float, 64>"));
}

TEST(Retuning, ReplacesEachOnceAndAlwaysIncludesTheNearest) {
  std::mt19937 random(14);
  for (int round = 0; round < 300; ++round) {
    std::vector<unsigned> sizes(200);
    for (unsigned index = 0; index < sizes.size(); ++index) sizes[index] = index + 1;
    std::shuffle(sizes.begin(), sizes.end(), random);
    std::map<std::string, double> size_of;
    const auto some = [&] {
      std::vector<std::string> names(1 + random() % 6);
      for (std::string& name : names) {
        name = "k<" + std::to_string(sizes.back()) + "> [sm_90]";
        size_of[name] = sizes.back();
        sizes.pop_back();
      }
      return names;
    };
    const auto gone = some();
    const auto appeared = some();
    std::set<std::string> replaced;
    for (const auto& match : match_retuned(without_figures(gone), without_figures(appeared))) {
      const Predecessors& found = match.second;
      if (found.replaced.empty()) continue;
      ASSERT_TRUE(replaced.insert(found.replaced).second);
      const auto factor = [&](const std::string& name) {
        return std::max(size_of[name] / size_of[match.first], size_of[match.first] / size_of[name]);
      };
      for (const std::string& name : gone) {
        if (factor(name) < factor(found.replaced)) {
          ASSERT_THAT(found.rivals, testing::Contains(name));
        }
      }
    }
    ASSERT_EQ(replaced.size(), std::min(gone.size(), appeared.size()));
  }
}

}  // namespace
}  // namespace perfband
