#include "store/baselines.hpp"

#include <cmath>
#include <random>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "run/update_plan.hpp"
#include "store/result_file.hpp"
#include "support.hpp"

namespace perfband {
namespace {

const std::string sample = R"({
  "schema": 1,
  "policy": {"tolerance": "5%", "floor": "100 ns", "metrics": {"flops": {"better": "higher", "x": 1}}, "y": [2]},
  "measured_with": {"build_type": "Release", "cache": "cold", "timer": "cupti", "z": 3},
  "owner": {"team":"kernels"},
  "cases": {
    "gemm/1024": {"median": "61.42 us", "metrics": {"flops": 3.496e+13}},
    "gemm/64": {"median": "2.08123 us", "tolerance": "10%", "note": "launch bound", "ticket": 7}
  }
}
)";

std::string error_with(const std::string& from, const std::string& to) {
  return error_of([&] { parse_baseline(replace_all(sample, from, to), "b.json"); });
}

CaseResult judged(const std::string& name, Verdict verdict, std::optional<double> record) {
  CaseResult result;
  result.name = name;
  result.verdict = verdict;
  if (record) {
    result.record.emplace().median = record;
    result.record->method = {{"timer", "cupti"}, {"cache", "cold"}};
    result.record->step = 100e-9;
  }
  return result;
}

TestResult result_with(std::vector<CaseResult> cases) {
  TestResult result;
  result.test = "gemm";
  result.measured = true;
  result.baseline_digest = baseline_digest(parse_baseline(sample, ""));
  result.policy = parse_baseline(sample, "").policy;
  result.measured_with["build_type"] = "Release";
  result.cases = std::move(cases);
  result.verdict = overall_verdict(result.cases, false);
  return result;
}

BaselineUpdate update_sample(const TestResult& result, const UpdateOptions& options = {}) {
  return plan_update(parse_baseline(sample, ""), result, options);
}

}  // namespace

TEST(Baseline, KeepsEveryKeyAndDigit) {
  EXPECT_EQ(baseline_text(parse_baseline(sample, "")), sample);
}

TEST(Baseline, ReadsFilesAsPeopleSaveThem) {
  std::string typed = "\xEF\xBB\xBF" + replace_all(sample, "\n", "\r\n");
  typed = replace_all(replace_all(typed, "61.42 us", "61.42\u00b5s"), "\"5%\"", "\"5 %\"");
  EXPECT_EQ(baseline_digest(parse_baseline(typed, "")),
            baseline_digest(parse_baseline(sample, "")));
  EXPECT_NE(baseline_digest(parse_baseline(replace_all(sample, "61.42", "61.43"), "")),
            baseline_digest(parse_baseline(sample, "")));
}

TEST(Baseline, FaultsNameTheFileAndLine) {
  EXPECT_THAT(error_with("61.42 us", "-1 us"), HasSubstr("b.json:7:"));
  EXPECT_THAT(error_with("\"61.42 us\"", "61.42"), AllOf(HasSubstr(":7:"), HasSubstr("no unit")));
  EXPECT_THAT(error_with("\"10%\"", "0.1"), AllOf(HasSubstr(":8:"), HasSubstr("percent sign")));
  EXPECT_THAT(error_with("gemm/64", "gemm/1024"), AllOf(HasSubstr(":8:"), HasSubstr("twice")));
  EXPECT_THAT(error_with("\"schema\": 1", "\"schema\": 2"), HasSubstr("b.json:2:"));
  EXPECT_THAT(error_with("    \"gemm/64", "<<<<<<< HEAD\n\"gemm/64"),
              AllOf(HasSubstr(":8:"), HasSubstr("merge-conflict")));
}

TEST(Baseline, NamesCannotLeaveTheFolder) {
  for (const char* name : {"..", "../x", "a/b", "/etc/x", "", ".hidden", "a\\b", "a\nb"}) {
    EXPECT_THROW(baseline_path("baselines", "profile", name), Error) << name;
    EXPECT_THROW(baseline_path("baselines", name, "test"), Error) << name;
  }
}

TEST(Baseline, RandomOnesSurviveARoundTrip) {
  std::mt19937 random(5);
  const std::vector<std::string> pieces{"a", "/", "\"", "\\", "\n", "<T, 4>", " ", "\u00e9", "|"};
  const std::vector<std::string> units{"s", "s", "req/s", "%", "", "1/s", ", odd", "x", "e3"};
  const auto number = [&] { return std::pow(10, static_cast<double>(random() % 2000) / 100 - 10); };
  for (int trial = 0; trial < 200; ++trial) {
    Baseline written;
    written.policy.tolerance = static_cast<double>(random() % 500) / 1000;
    written.measured_with["cache"] = "cold";
    for (auto count = random() % 6; count > 0; --count) {
      std::string name;
      for (auto length = random() % 8; length > 0; --length) name += pieces[random() % 9];
      Expectation expected;
      expected.unit = units[random() % units.size()];
      expected.median = as_stored(number(), expected.unit);
      expected.metrics[name] = number();
      if (random() % 2 == 0) expected.method["cache"] = "warm";
      written.cases[name] = {expected, name, {}};
    }
    const std::string text = baseline_text(written);
    const Baseline read = parse_baseline(text, "");
    ASSERT_EQ(baseline_text(read), text);
    ASSERT_TRUE(read.policy == written.policy);
    for (const auto& [name, entry] : written.cases) {
      const Expectation& back = read.cases.at(name).expected;
      ASSERT_DOUBLE_EQ(*back.median, *entry.expected.median) << text;
      ASSERT_EQ(back.unit, entry.expected.unit);
      ASSERT_EQ(back.metrics, entry.expected.metrics);
      ASSERT_EQ(back.method, entry.expected.method);
    }
  }
}

TEST(Update, RewritesOnlyTheLineThatMoved) {
  const auto update = update_sample(result_with(
      {judged("gemm/1024", Verdict::pass, {}), judged("gemm/64", Verdict::regressed, 3e-6)}));
  EXPECT_EQ(baseline_text(*update.baseline), replace_all(sample, "2.08123 us", "3.000 us"));
}

TEST(Update, LeavesDriftedUnsteadyAndSkippedCasesAlone) {
  for (const Verdict verdict : {Verdict::drifted, Verdict::unsteady, Verdict::missing}) {
    const auto update = update_sample(result_with({judged("gemm/64", verdict, {})}));
    EXPECT_FALSE(update.baseline);
    EXPECT_EQ(update.refusals.size(), verdict == Verdict::missing ? 1U : 0U);
    EXPECT_EQ(update.undecided.size(), verdict == Verdict::unsteady ? 1U : 0U);
  }
}

TEST(Update, APartialRunDeletesNothing) {
  TestResult result = result_with({judged("gemm/64", Verdict::missing, {})});
  result.cases[0].gone = true;
  EXPECT_EQ(update_sample(result).baseline->cases.size(), 1U);
  result.partial = true;
  EXPECT_FALSE(update_sample(result).baseline);
}

TEST(Update, NeverKeepsAFigureFromAnotherReference) {
  TestResult result = result_with(
      {judged("gemm/64", Verdict::new_case, 3e-6), judged("gemm/1024", Verdict::unsteady, {})});
  result.policy.reference = "cublas";
  EXPECT_FALSE(update_sample(result).baseline);
  result.cases[1] = judged("gemm/1024", Verdict::new_case, 4e-6);
  EXPECT_EQ(update_sample(result).baseline.value().policy.reference, "cublas");
}

TEST(Update, NeverMixesBuildTypes) {
  UpdateOptions forced;
  forced.force = true;
  TestResult result = result_with(
      {judged("gemm/64", Verdict::new_case, 3e-6), judged("gemm/1024", Verdict::unsteady, {})});
  result.measured_with["build_type"] = "Debug";
  EXPECT_FALSE(update_sample(result, forced).baseline);
  result.cases[1] = judged("gemm/1024", Verdict::new_case, 4e-6);
  EXPECT_EQ(update_sample(result, forced).baseline.value().measured_with["build_type"], "Debug");
  forced.chooses_case = name_filter("/64", "");
  const auto partial = update_sample(result, forced);
  EXPECT_FALSE(partial.baseline);
  EXPECT_THAT(partial.refusals, ElementsAre(HasSubstr("every case has to be recorded at once")));
}

TEST(Update, AnOutdatedResultWithoutCaseDigestsDeletesNothing) {
  TestResult result = result_with({judged("gemm/64", Verdict::missing, {})});
  result.cases[0].gone = true;
  result.baseline_digest = "older";
  EXPECT_FALSE(update_sample(result).baseline);
}

TEST(Update, AnOutdatedRunAddsNoRatioToAnotherReference) {
  TestResult result = result_with({judged("gemm/8", Verdict::new_case, 3e-6)});
  result.baseline_digest = "older";
  EXPECT_EQ(update_sample(result).baseline.value().cases.size(), 3U);
  result.policy.reference = "cublas";
  EXPECT_FALSE(update_sample(result).baseline);
}

TEST(ResultFile, RoundTripsAndRefusesAPassThatItsCasesDeny) {
  CaseResult item = judged("a\n\"", Verdict::regressed, 3e-6);
  const CardState hot{1200, 2000, std::set<std::string>{"power brake"}};
  item.card_rounds = {{hot, hot, hot, "throttled"}, {}};
  const std::string text = result_text(result_with({item}));
  EXPECT_EQ(result_text(parse_result(text, "")), text);
  std::string forged = text;
  forged.replace(forged.find("regressed"), 9, "pass");
  EXPECT_THAT(error_of([&] { parse_result(forged, "r.json"); }), HasSubstr("does not follow"));
  EXPECT_THROW(parse_result(text.substr(0, text.size() - 3), ""), Error);
}

}  // namespace perfband
