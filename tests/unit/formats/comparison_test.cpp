#include "run/comparison.hpp"

#include "files.hpp"
#include "formats/reading.hpp"

namespace perfband {
namespace {

Case timed(const std::string& name, std::vector<double> seconds) {
  Case item;
  item.name = name;
  set_times(item, std::move(seconds));
  return item;
}

Case skipped_case(const std::string& name) {
  Case item = failed_case(name, "not here");
  item.status = Status::skipped;
  return item;
}

ResultFile file_of(std::vector<Case> cases, const std::string& device = "") {
  return {"file", "google", {std::move(cases), {{"device", device}}, {}}};
}

CaseResult compared(const Case& before, const Case& after) {
  return compare_results(file_of({before}), file_of({after}), {}).cases.at(0);
}

}  // namespace

TEST(Comparison, GivesEveryCaseOfEitherFileAVerdict) {
  const Comparison comparison = compare_results(
      file_of({timed("same", {1}), timed("slower", {1}), timed("faster", {1}), timed("gone", {1}),
               timed("now skipped", {1}), timed("now failing", {1}), skipped_case("never"),
               skipped_case("at last")}),
      file_of({timed("same", {1.05}), timed("slower", {1.06}), timed("faster", {0.9}),
               timed("added", {1}), skipped_case("now skipped"), failed_case("now failing", "oops"),
               skipped_case("never"), timed("at last", {1})}),
      {});
  std::vector<std::string> verdicts;
  verdicts.reserve(comparison.cases.size());
  for (const auto& item : comparison.cases) verdicts.emplace_back(name_of(item.verdict));
  EXPECT_THAT(verdicts, ElementsAre("pass", "regressed", "improved", "new", "missing", "error",
                                    "skipped", "new", "missing"));
  EXPECT_THAT(comparison.notes, ElementsAre(HasSubstr("noise is unknown for 3 cases")));
}

TEST(Comparison, BlamesTheCodeOnlyWhereTheSamplesDiffer) {
  EXPECT_EQ(compared(timed("a", {1, 1.01, 1.02}), timed("a", {1.1, 1.2, 1.3})).verdict,
            Verdict::regressed);
  EXPECT_EQ(compared(timed("a", {1, 1.01, 1.4}), timed("a", {1, 1.2, 1.3})).verdict,
            Verdict::unsteady);
  EXPECT_EQ(compared(timed("a", {1, 1.2, 1.3}), timed("a", {1, 1.01, 1.4})).verdict, Verdict::pass);
}

TEST(Comparison, ComparesMeansWhereOneSideHasNoMedian) {
  Case summary = timed("a", {1});
  set_reported_time(summary, 3, "mean");
  const CaseResult result = compared(timed("a", {1, 2, 6}), summary);
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_THAT(texts_of(result.notes), ElementsAre(HasSubstr("means are compared")));
  set_reported_time(summary, 2, "reported median");
  EXPECT_EQ(compared(timed("a", {1, 2, 6}), summary).verdict, Verdict::pass);
  set_reported_time(summary, 2, "median divided by threads");
  EXPECT_EQ(compared(summary, timed("a", {2})).verdict, Verdict::error);
}

TEST(Comparison, GivesNoRatioFromZero) {
  const CaseResult result = compared(timed("a", {0}), timed("a", {0.002}));
  EXPECT_EQ(result.verdict, Verdict::regressed);
  EXPECT_FALSE(change_of(result.checks.at(0)));
  EXPECT_THAT(texts_of(result.notes), ElementsAre(HasSubstr("no ratio")));
}

TEST(Comparison, NamesBothMachines) {
  ResultFile first = file_of({timed("a", {1})});
  ResultFile second = first;
  first.measurement.context["machine"] = "64 cores";
  second.measurement.context["machine"] = "4 cores";
  EXPECT_THAT(compare_results(first, second, {}).notes.at(0),
              AllOf(HasSubstr("from 64 cores"), HasSubstr("from 4 cores")));
}

TEST(Comparison, GuessesNoDirectionForARate) {
  Case rate = timed("a", {1});
  rate.unit = "ops/s";
  EXPECT_THAT(error_of([&] { compared(rate, rate); }), HasSubstr("--higher-is-better or"));
  EXPECT_EQ(
      compare_results(file_of({rate}), file_of({rate}), {{}, false, true}).cases.at(0).verdict,
      Verdict::pass);
}

TEST(Comparison, NamesATailThatMovedAndGatesItOnRequest) {
  std::vector<double> samples(40, 1);
  const Case before = timed("a", samples);
  std::fill_n(samples.begin(), 10, 3);
  const Case after = timed("a", samples);
  EXPECT_THAT(texts_of(compared(before, after).notes), ElementsAre(HasSubstr("moved by +200.0%")));
  for (const char* metric : {"mean", "p95"}) {
    ComparisonOptions options;
    options.policy.metrics[metric] = {};
    EXPECT_EQ(compare_results(file_of({before}), file_of({after}), options).cases.at(0).verdict,
              Verdict::regressed);
  }
}

TEST(Comparison, NamesBothGpus) {
  const ResultFile first = file_of({timed("a", {1})}, "GPU A");
  const ResultFile second = file_of({timed("a", {2})}, "GPU B");
  const auto names_both = AllOf(HasSubstr("GPU A"), HasSubstr("GPU B"));
  EXPECT_THAT(error_of([&] { compare_results(first, second, {}); }), names_both);
  const Comparison allowed = compare_results(first, second, {{}, true});
  EXPECT_EQ(allowed.cases.at(0).verdict, Verdict::regressed);
  EXPECT_THAT(allowed.notes.at(0), names_both);
}

}  // namespace perfband
