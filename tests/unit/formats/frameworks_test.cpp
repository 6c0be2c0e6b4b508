#include "files.hpp"

namespace perfband {
namespace {

std::string catch2_result(const std::string& name) {
  return "<BenchmarkResults name='" + name + "'><mean value='5'/></BenchmarkResults>";
}

std::string catch2_test(const std::string& content, const std::string& tags = "") {
  return "<TestCase name='t' tags='" + tags + "'>" + content +
         "<OverallResult success='true'/></TestCase>";
}

std::vector<Case> catch2_cases(const std::string& content, const std::string& tags = "") {
  return cases_of("<Catch2TestRun>" + catch2_test(content, tags) + "</Catch2TestRun>");
}

Measurement pytest_results(const std::string& fields) {
  return results_of(R"({"benchmarks": [{"name": "a", "stats": {"median": 1}, )" + fields + "}]}")
      .measurement;
}

}  // namespace

TEST(PytestBenchmark, KeepsTheParametersThatAnIdHides) {
  const auto results =
      pytest_results(R"("options": {"disable_gc": true}, "params": {"shape": [8, 8],
      "f": "UNSERIALIZABLE[<function f at 0x7f>]", "file": "/checkout/a"})");
  EXPECT_EQ(results.cases[0].method.at("input"), "shape=[8,8], GC off");
  EXPECT_EQ(pytest_results(R"("params": null)").cases[0].method.count("input"), 0);
}

TEST(PytestBenchmark, NamesADeviceInItsExtraInfo) {
  const auto device = [](const std::string& name, const std::string& parameters = "null") {
    const std::string fields = R"("extra_info": {"device": ")" + name + R"("}, "params": )";
    return fact(pytest_results(fields + parameters).context, "device");
  };
  EXPECT_EQ(device("Radeon 780"), "Radeon 780");
  EXPECT_EQ(device("cuda:0"), "");
  EXPECT_EQ(device("CPU (fallback)"), cpu_device);
  EXPECT_EQ(pytest_results(R"("extra_info": {"device": "cpu"})").cases[0].method.at("input"),
            "on the CPU");
  EXPECT_EQ(device("cpu", R"({"device": "cpu"})"), "");
}

TEST(Catch2, ReadsSkipsAndRepeats) {
  const std::string section = "<Section name='s'><Skip>\n no gpu\n</Skip></Section>";
  const auto cases = catch2_cases(catch2_result("b") + section + catch2_result("b"));
  ASSERT_THAT(names_of(cases), ElementsAre("t/b", "t/s", "t/b #2"));
  EXPECT_EQ(cases[1].status, Status::skipped);
  EXPECT_EQ(cases[1].message, "no gpu");
}

TEST(Catch2, AnExcusedFailureStillSpoilsItsTimes) {
  const std::string wrong = "<Expression success='false'><Original>x</Original></Expression>";
  EXPECT_EQ(catch2_cases(catch2_result("b") + wrong, "[!mayfail]")[0].status, Status::error);
  EXPECT_EQ(catch2_cases(catch2_result("b") + wrong)[0].status, Status::ok);
  EXPECT_EQ(catch2_cases(catch2_result("b"), "[!mayfail]")[0].status, Status::ok);
}

TEST(Nanobench, SaysWhatItsTimeIsFor) {
  const auto cases = cases_of(
      R"x({"results": [{"name": "a", "unit": "byte", "batch": 1000, "median(elapsed)": 1}]})x");
  EXPECT_EQ(cases[0].method.at("input"), "1000 byte a call");
}

TEST(PytestBenchmark, TakesTheMedianOfTheSamplesOrElseTheReportedOne) {
  const ResultFile file = read_any_format(fixture("pytest-benchmark/saved.json"));
  const auto& cases = file.measurement.cases;
  EXPECT_EQ(file.format, "pytest-benchmark");
  ASSERT_THAT(names_of(cases),
              ElementsAre("test_sum[8]", "test_a.py::test_load", "test_b.py::Disk::test_load"));
  EXPECT_EQ(median_of(cases[0]), 0.2);
  EXPECT_EQ(cases[0].metrics, (Metrics{{"peak_mib", 12}}));
  EXPECT_EQ(cases[0].method.at("timer"), "perf_counter");
  EXPECT_EQ(median_of(cases[1]), 1);
  EXPECT_EQ(cases[1].sample_count, 7);
  EXPECT_EQ(file.measurement.context, (Facts{{"host", "box"}, {"machine", "Made-up CPU, 4 CPUs"}}));
  EXPECT_EQ(cases_of(R"({"benchmarks": [{"name": "a", "stats": {}}]})")[0].status, Status::error);
}

TEST(Nanobench, DividesByTheBatch) {
  const auto cases = fixture_cases("nanobench/results.json");
  ASSERT_THAT(names_of(cases), ElementsAre("vector/find", "list/find", "sort/64"));
  EXPECT_DOUBLE_EQ(median_of(cases[0]), 2e-8);
  EXPECT_EQ(cases[0].metrics, (Metrics{{"instructions", 50}, {"branchmisses", 0}}));
  EXPECT_DOUBLE_EQ(median_of(cases[1]), 3e-7);
  EXPECT_THAT(cases[1].metrics, IsEmpty());
  EXPECT_THAT(refusal_of(R"x({"results": [{"name": "a", "batch": 0, "median(elapsed)": 1}]})x"),
              HasSubstr("batch: must be more than 0"));
}

TEST(Catch2, AThrownBenchmarkIsAnErrorThoughVersion2PassesItsTest) {
  const auto cases = fixture_cases("catch2/version_2.xml");
  ASSERT_THAT(names_of(cases), ElementsAre("sort/a & b/small", "sort/huge"));
  EXPECT_DOUBLE_EQ(median_of(cases[0]), 1.5e-3);
  EXPECT_EQ(cases[0].method.at("statistic"), "mean");
  EXPECT_EQ(cases[1].message, "it threw: no <memory>");
}

TEST(Catch2, AFailedTestIsAnErrorWithOrWithoutBenchmarks) {
  const auto cases = fixture_cases("catch2/version_3.xml");
  ASSERT_THAT(names_of(cases), ElementsAre("scan/ints", "wrong/fast", "crash"));
  EXPECT_DOUBLE_EQ(median_of(cases[0]), 250e-9);
  EXPECT_EQ(cases[1].message, "its test case failed: bench.cpp:9: sum == 6");
  EXPECT_FALSE(cases[1].median);
  EXPECT_EQ(cases[2].message, "its test case failed: bench.cpp:12: SIGSEGV");
}

TEST(Catch2, RefusesWhatIsNoWholeReport) {
  const std::string test = catch2_test(catch2_result("b"));
  EXPECT_THAT(refusal_of("<Catch>" + test + "\n" + test + "</Catch>"),
              HasSubstr(":2: duplicate name"));
  EXPECT_THAT(refusal_of("<testsuites/>"), HasSubstr("--reporter xml"));
  EXPECT_THAT(refusal_of("<Catch>\n1 < 2</Catch>"), HasSubstr(":2: not valid XML"));
  EXPECT_THAT(refusal_of("<!DOCTYPE a [<!ENTITY b 'c'>]><Catch/>"), HasSubstr("DOCTYPE"));
  std::string deep;
  for (int level = 0; level < 100; ++level) deep += "<Group>";
  EXPECT_THAT(refusal_of(deep), HasSubstr("limit of 64 levels"));
}

TEST(Catch2, GetsAReporterOnlyWhereTheUserNamedNone) {
  const auto command = [](const std::vector<std::string>& words) {
    return join(format_named("catch2").arguments({"out", "", {}}, words), " ");
  };
  EXPECT_EQ(command({"[!benchmark]"}), "[!benchmark] --reporter xml --out out");
  EXPECT_EQ(command({"-r", "xml"}), "-r xml --out out");
}

}  // namespace perfband
