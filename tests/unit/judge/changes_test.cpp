#include "judge/changes.hpp"

#include "base/text.hpp"
#include "store/baselines.hpp"
#include "support.hpp"

namespace perfband {
namespace {

constexpr const char* sample_baseline = R"({"schema": 1,
  "policy": {"tolerance": "5%", "better": "higher", "metrics": {
    "flops": {"better": "higher"}, "registers": {"better": "lower", "tolerance": "0%"}}},
  "measured_with": {"timer": "cupti", "cache": "cold", "build_type": "Release", "driver": "1"},
  "cases": {
    "time": {"median": "10 us", "metrics": {"flops": 200}, "clock_mhz": 1400,
             "breakdown": [{"name": "k", "time": "9 us", "count": 1}]},
    "loose": {"median": "1 ms", "tolerance": "10%"},
    "tight": {"median": "2 ms", "tolerance": "1%"},
    "rate": {"median": "50 tok/s"},
    "relative": {"ratio": 0.9},
    "kernel": {"metrics": {"registers": 32, "code": 640}}}})";

// The changes that come of replacing some text in the sample.
std::vector<std::string> edited(const std::string& from, const std::string& to) {
  EXPECT_THAT(sample_baseline, HasSubstr(from));
  std::vector<std::string> lines;
  for (const BaselineChange& item :
       changes_between(parse_baseline(sample_baseline, "old"),
                       parse_baseline(replace_all(sample_baseline, from, to), "new"))) {
    lines.push_back(fmt::format("{}: {}", name_of(item.effect), item.what));
  }
  return lines;
}

TEST(BaselineChanges, EachEditHasItsEffect) {
  const std::vector<std::array<std::string, 3>> table{
      {"10 us", "11 us", "loosens: median raised"},
      {"10 us", "9 us", "tightens: median lowered"},
      {"50 tok", "40 tok", "loosens: median lowered"},
      {"50 tok", "60 tok", "tightens: median raised"},
      {"50 tok/s", "50 GB/s", "loosens: figure replaced"},
      {"tok/s\"", R"(tok/s", "better": "lower")", "loosens: direction reversed"},
      {"0.9", "1.1", "loosens: ratio raised"},
      {R"("ratio": 0.9)", R"("median": "1 us")", "loosens: figure replaced"},
      {"200", "100", "loosens: flops lowered"},
      {"32", "40", "loosens: registers raised"},
      {"640", "900", "neutral: code raised (not gated)"},
      {R"("registers": 32, )", "", "loosens: registers dropped"},
      {R"("flops": {"better": "higher"}, )", "", "loosens: flops no longer gated"},
      {R"({"better": "higher"})", R"({"better": "lower"})", "loosens: flops direction reversed"},
      {R"(, "tolerance": "0%")", "", "loosens: registers tolerance widened"},
      {R"("tolerance": "0%")", R"("tolerance": "2%")", "loosens: registers tolerance widened"},
      {R"("5%")", R"("6%")", "loosens: tolerance widened"},
      {R"("5%")", R"("4%")", "tightens: tolerance narrowed"},
      {R"("10%")", R"("20%")", "loosens: tolerance widened"},
      {R"(, "tolerance": "10%")", "", "tightens: tolerance narrowed"},
      {R"(, "tolerance": "1%")", "", "loosens: tolerance widened"},
      {R"("5%")", R"("5%", "floor": "1 us")", "loosens: floor widened"},
      {R"("5%")", R"("5%", "floor": "10 ns")", "tightens: floor narrowed"},
      {R"("5%")", R"("5%", "advisory": true)", "loosens: advisory turned on"},
      {R"("5%")", R"("5%", "shared_gpu": true)", "loosens: shared GPU allowed"},
      {R"("5%")", R"("5%", "case_tolerances": ["^time=6%"])", "loosens: case tolerances changed"},
      {R"("5%")", R"("5%", "case_tolerances": ["later=6%"])", "loosens: case tolerances changed"},
      {R"("5%")", R"("5%", "case_tolerances": ["^time=4%"])", "tightens: case tolerances changed"},
      {R"("5%")", R"("5%", "reference": "cublas")", "loosens: denominator changed"},
      {R"("5%", "better": "higher")", R"("5%")", "loosens: direction reversed"},
      {"cupti", "events", "loosens: timer changed in 6 cases"},
      {"cold", "warm", "loosens: cache changed in 6 cases"},
      {"0.9", R"(0.9, "measured_with": {"cache": "warm"})", "loosens: cache changed"},
      {R"("0%")", R"("0%", "floor": 8)", "loosens: registers floor widened"},
      {"Release", "Debug", "loosens: build type changed"},
      {R"("driver": "1")", R"("driver": "2")", "neutral: driver changed"},
      {R"("relative": {"ratio": 0.9},)", "", "loosens: case deleted"},
      {R"("relative")", R"("other")", "renames: case renamed"},
      {R"("relative")", R"("other": {"ratio": 2}, "relative")", "adds: case added"}};
  for (const auto& [from, to, expected] : table) {
    EXPECT_THAT(edited(from, to), ElementsAre(expected)) << from << " to " << to;
  }
}

TEST(BaselineChanges, ACaseCannotSlipUnderAWiderPattern) {
  const auto changes = [](const char* patterns, const char* name) {
    const auto baseline = [](const char* rules, const char* case_name) {
      return parse_baseline(fmt::format(R"({{"schema": 1, "policy": {{"case_tolerances": [{}]}},
          "cases": {{"{}": {{"median": "1 us"}}}}}})",
                                        rules, case_name),
                            "file");
    };
    std::vector<std::string> lines;
    for (const auto& item :
         changes_between(baseline(R"("a=1%", "b=9%")", "ab"), baseline(patterns, name))) {
      if (item.effect == Effect::loosens) lines.push_back(item.what);
    }
    return lines;
  };
  EXPECT_THAT(changes(R"("b=9%", "a=1%")", "ab"), ElementsAre("case tolerances changed"));
  EXPECT_THAT(changes(R"("b=9%")", "ab"), ElementsAre("case tolerances changed"));
  EXPECT_THAT(changes(R"("a=1%", "b=9%")", "b"), ElementsAre("tolerance widened"));
  EXPECT_THAT(changes(R"("a = 1 %", "b=8%")", "ab"), IsEmpty());
}

TEST(BaselineChanges, DetailsAndSpellingAreNoChange) {
  EXPECT_THAT(edited("1400", "1200"), IsEmpty());
  EXPECT_THAT(edited("9 us", "8 us"), IsEmpty());
  EXPECT_THAT(edited("1 ms", "1000.0us"), IsEmpty());
}

TEST(BaselineChanges, ARenameThatAlsoChangesTheFigureIsADeletion) {
  EXPECT_THAT(edited(R"("relative": {"ratio": 0.9)", R"("slower": {"ratio": 1.9)"),
              ElementsAre("loosens: case deleted", "adds: case added"));
}

}  // namespace
}  // namespace perfband
