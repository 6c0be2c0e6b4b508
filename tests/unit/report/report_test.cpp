#include <random>

#include "base/text.hpp"
#include "report/drawings.hpp"
#include "report/html.hpp"
#include "report/markdown.hpp"
#include "support.hpp"

namespace perfband {
namespace {

// One test with so many failing and passing cases, and a diff with so many raised medians.
Review review_of(std::size_t failing, std::size_t passing, std::size_t raised,
                 const std::string& padding = "") {
  Review review;
  TestResult& result = review.results.emplace_back();
  result.test = "gemm";
  for (std::size_t index = 0; index < failing + passing; ++index) {
    CaseResult& item = result.cases.emplace_back();
    item.verdict = index < failing ? Verdict::regressed : Verdict::pass;
    item.name = fmt::format("{}/{}{}", name_of(item.verdict), index, padding);
    const double measured = index < failing ? 2.0 + static_cast<double>(index) : 1;
    item.checks.push_back({"", "s", 1, measured, {}, {}, item.verdict});
    item.notes = {{"said", padding}};
  }
  review.diff.emplace().changes.resize(raised, {Effect::loosens, "median raised", padding});
  return review;
}

TEST(MarkdownReport, DropsPassingCasesFirstAndCountsThem) {
  const std::string text = markdown_report(review_of(100, 5000, 100), 64'000);
  const auto lines = split_lines(text);
  const auto rows_of = [&](const char* start) {
    return std::count_if(lines.begin(), lines.end(),
                         [&](auto& line) { return starts_with(line, start); });
  };
  EXPECT_EQ(rows_of("| regressed |"), 100);
  EXPECT_EQ(rows_of("| median raised |"), 100);
  EXPECT_THAT(lines.back(), HasSubstr(fmt::format(R"(limit: {} of 5000 rows in "Passing cases".)",
                                                  5000 - rows_of("| pass |"))));
  EXPECT_LT(text.find("Failures"), text.find("Loosens the gate"));
  EXPECT_THAT(markdown_report(review_of(100, 5000, 100), parse_markdown_limit("summary")),
              Not(HasSubstr("Dropped")));
}

TEST(MarkdownReport, AFloodOfFailuresKeepsTheWorstAndTheLoosening) {
  EXPECT_THAT(markdown_report(review_of(5000, 10, 1), 64'000),
              AllOf(HasSubstr("`regressed/4999`"), Not(HasSubstr("`regressed/0`")),
                    HasSubstr("| median raised |"), Not(HasSubstr("| pass |"))));
}

TEST(MarkdownReport, ACasesFiguresStayTogether) {
  Review review = review_of(2, 0, 0);
  review.results[0].cases[0].checks.push_back({"spills", "", 0, 8, {}, {}, Verdict::regressed});
  const std::string text = markdown_report(review, 64'000);
  EXPECT_LT(text.find("`regressed/0`"), text.find("`regressed/0 spills`"));
  EXPECT_LT(text.find("`regressed/0 spills`"), text.find("`regressed/1`"));
}

TEST(MarkdownReport, AlwaysFits) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 60; ++trial) {
    std::string padding;
    const std::array<const char*, 5> pieces{"|", "`", "\u20ac", "\x01", " @"};
    for (auto count = random() % 600; count > 0; --count) padding += pieces.at(random() % 5);
    const std::size_t limit = 10'000 + random() % 20'000;
    const Review review = review_of(random() % 100, random() % 100, random() % 100, padding);
    EXPECT_LE(markdown_report(review, limit).size(), limit);
  }
}

TEST(MarkdownReport, LimitsAreGitHubs) {
  EXPECT_LE(parse_markdown_limit("comment"), 65'536U);
  EXPECT_LE(parse_markdown_limit("summary"), 1U << 20);
  EXPECT_THAT(error_of([] { parse_markdown_limit("12"); }), HasSubstr("--limit '12'"));
}

TEST(HtmlReport, AFloodIsFoldedAndNothingIsLeftOut) {
  const auto lines = split_lines(html_report(review_of(300, 0, 250)));
  const auto folds = std::find_if(lines.begin(), lines.end(),
                                  [](auto& line) { return starts_with(line, "<details"); });
  const auto rows_with = [&](const char* text, auto end) {
    return std::count_if(lines.begin(), end, [&](auto& line) {
      return starts_with(line, "<tr") && contains(line, text);
    });
  };
  EXPECT_EQ(rows_with("regressed/", folds), 100);
  EXPECT_EQ(rows_with("median raised", folds), 100);
  EXPECT_EQ(rows_with("regressed/", lines.end()), 100 + 300);
  EXPECT_EQ(rows_with("median raised", lines.end()), 250);
}

TEST(HtmlReport, TheDrawingAgreesWithTheVerdict) {
  std::mt19937 random(2);
  std::uniform_real_distribution<double> share(0, 1);
  for (int trial = 0; trial < 5000; ++trial) {
    const Band band{trial % 7 == 0 ? 0 : share(random) / 4, trial % 3 == 0 ? share(random) : 0,
                    trial % 2 == 0 ? Better::lower : Better::higher};
    const double baseline = trial % 11 == 0 ? 0 : 4;
    const double measured = 2 + 4 * share(random);
    const double x = position_in_band(baseline, measured, band);
    EXPECT_EQ(x > 1    ? Position::worse
              : x < -1 ? Position::better
                       : Position::inside,
              locate(baseline, measured, band));
    EXPECT_LE(std::abs(x), 3);
  }
}

}  // namespace
}  // namespace perfband
