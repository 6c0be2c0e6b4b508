#include "base/quantity.hpp"
#include "files.hpp"
#include "judge/case.hpp"

namespace perfband {

TEST(Hyperfine, ReadsTimesAndFailsWhereARunFailed) {
  const auto cases = fixture_cases("hyperfine/schema_1.json");
  ASSERT_EQ(cases.size(), 3);
  EXPECT_DOUBLE_EQ(median_of(cases[0]), 0.2);
  EXPECT_EQ(cases[0].metrics.at("time_user"), 0.1);
  EXPECT_EQ(cases[1].message, "1 of 2 runs failed, the first with exit code 3");
  EXPECT_THAT(cases[2].message, HasSubstr("by a signal"));
  EXPECT_FALSE(cases[1].median || cases[2].median);
}

TEST(Hyperfine, ReadsTheSecondSchemaAndNoLaterOne) {
  const auto cases = fixture_cases("hyperfine/schema_2.json");
  ASSERT_THAT(names_of(cases), ElementsAre("zip"));
  EXPECT_DOUBLE_EQ(median_of(cases[0]), 2);
  EXPECT_EQ(cases[0].metrics.at("memory_peak_resident"), 4096);
  EXPECT_THAT(refusal_of(R"({"schema_version": 3, "results": []})"), HasSubstr("schemas 1 and 2"));
}

TEST(Hyperfine, TellsEqualNamesApartByTheirParameters) {
  EXPECT_THAT(names_of(cases_of(R"({"results": [
      {"command": "zip", "times": [1], "parameters": {"level": "1"}},
      {"command": "zip", "times": [2], "parameters": {"level": "9"}}]})")),
              ElementsAre("zip level=1", "zip level=9"));
}

TEST(LlamaBench, NamesCasesByModelTestAndSweptSettings) {
  for (const char* name : {"llama-bench/array.json", "llama-bench/lines.jsonl"}) {
    const Measurement measurement =
        read_measurement(fixture(name), format_named("llama-bench"), name);
    ASSERT_THAT(names_of(measurement.cases),
                ElementsAre("tiny Q4/pp512 flash_attn=0", "tiny Q4/tg128 @ d4096 flash_attn=0",
                            "tiny Q4/pp512+tg128 flash_attn=1"));
    EXPECT_DOUBLE_EQ(median_of(measurement.cases[0]), 0.2);
    EXPECT_DOUBLE_EQ(measurement.cases[2].metrics.at("tokens_per_second"), 160);
    EXPECT_EQ(fact(measurement.context, "device"), "Made-up GPU");
    EXPECT_EQ(fact(measurement.context, "machine"), "Made-up GPU");
  }
}

TEST(LlamaBench, TellsModelsOfOneTypeApartByTheirFile) {
  const std::string row = R"({"model_type": "m", "n_prompt": 8, "n_gen": 0, "avg_ns": 5, )";
  EXPECT_THAT(names_of(cases_of(row + "\"model_filename\": \"/x/a.gguf\"}\n" + row +
                                R"("model_filename": "C:\\x\\b.gguf"})")),
              ElementsAre("m (a.gguf)/pp8", "m (b.gguf)/pp8"));
}

TEST(Hyperfine, WarnsOfGatedMemoryThatMayBeAnEarlierCommands) {
  const auto cases = cases_of(R"({"results": [
      {"command": "a", "times": [1], "memory_usage_byte": [500]},
      {"command": "b", "times": [1], "memory_usage_byte": [500]},
      {"command": "c", "times": [1], "memory_usage_byte": [700]}]})");
  Policy policy;
  const auto notes = [&](const Case& item) {
    return judge_between_files(&item, &item, policy).reasons.size();
  };
  EXPECT_EQ(notes(cases[1]), 0);
  policy.metrics["memory_usage_byte"] = {};
  EXPECT_THAT((std::vector{notes(cases[0]), notes(cases[1]), notes(cases[2])}),
              ElementsAre(0, 1, 0));
}

TEST(AnyFormat, ARunThatOnlyTriesTheCodeIsRefused) {
  EXPECT_THAT(refusal_of(R"({"context": {"dry_run": "true"}, "benchmarks": []})"),
              HasSubstr("dry run"));
  EXPECT_THAT(error_of([] {
                format_named("nvbench").arguments({"out", "", {}}, {"--profile"});
              }),
              HasSubstr("one sample"));
}

TEST(LlamaBench, SaysWhenItRanOnTheCpu) {
  const auto results = [](const std::vector<std::string>& rows) {
    std::string text;
    for (const auto& fields : rows) {
      text += R"({"model_type": "m", "n_prompt": 8, "n_gen": 0, "avg_ns": 5, )" + fields + "}\n";
    }
    return results_of(text).measurement;
  };
  for (const char* fields : {R"("backends": "CPU")", R"("backends": "CUDA", "gpu_info": "")",
                             R"("n_gpu_layers": 0, "gpu_info": "Card")", R"("devices": "none")"}) {
    EXPECT_NE(results({fields}).cases[0].cpu_sign, "") << fields;
    EXPECT_EQ(results({fields}).context.at("device"), cpu_device) << fields;
  }
  EXPECT_EQ(results({R"("gpu_info": "", "gpu_blas": true)"}).cases[0].cpu_sign, "");
  EXPECT_EQ(results({R"("n_gpu_layers": 0)", R"("n_gpu_layers": 99)"}).cases[0].cpu_sign, "");
  EXPECT_EQ(results({R"x("gpu_info": "A (1, 2), B, A (1, 2)")x"}).context.at("device"),
            "A (1, 2), B");
  EXPECT_THAT(results({R"("fit_target": 1024)"}).notes, ElementsAre(HasSubstr("-ngl")));
  EXPECT_EQ(results({R"("model_size": 7)"}).cases[0].method.at("input"), "a model of 7 bytes");
}

TEST(Custom, AValueMayStateItsDirection) {
  const auto entry = [](const std::string& unit, const std::string& better) {
    return R"([{"name": "a", "value": 1, "unit": ")" + unit + R"(", "better": )" + better + "}]";
  };
  EXPECT_EQ(cases_of(entry("MiB", R"("lower")"))[0].better, Better::lower);
  EXPECT_EQ(cases_of(entry("ops/s", R"(" Higher")"))[0].better, Better::higher);
  EXPECT_FALSE(cases_of(entry("MiB", "null"))[0].better);
  EXPECT_THAT(refusal_of(entry("MiB", R"("less")")), HasSubstr("0.better: 'less' is no direction"));
  EXPECT_THAT(refusal_of(entry("ms", R"("higher")")), HasSubstr("always better when lower"));
}

TEST(Custom, ConvertsTimesAndRates) {
  const auto cases = fixture_cases("custom/mixed.json");
  ASSERT_THAT(names_of(cases), ElementsAre("parse", "encode (s)", "encode (B/op)", "serve"));
  EXPECT_DOUBLE_EQ(median_of(cases[0]), 2.5e-3);
  EXPECT_DOUBLE_EQ(median_of(cases[1]), 40e-9);
  EXPECT_EQ(median_of(cases[2]), 0);
  EXPECT_DOUBLE_EQ(median_of(cases[3]), 3000);
  EXPECT_EQ(cases[3].unit, "ops/s");
  EXPECT_DOUBLE_EQ(median_of(cases_of(R"([{"name": "a", "value": 2, "unit": "Milliseconds"}])")[0]),
                   2e-3);
}

TEST(Custom, TakesTimeUnitsHoweverTheyAreSpelled) {
  for (const std::string unit :
       {"us", "US", " \u00b5s ", "usec", "usecs", "Microsecond", "us / op"}) {
    const Case item = cases_of(R"([{"name": "a", "value": 2, "unit": ")" + unit + "\"}]")[0];
    EXPECT_DOUBLE_EQ(median_of(item), 2e-6) << unit;
  }
}

TEST(Custom, TheLargestValueCanBePrinted) {
  const Case item = cases_of(R"([{"name": "a", "value": 1.7976e308, "unit": "s"}])")[0];
  EXPECT_EQ(format_quantity(median_of(item), item.unit), "1.798e+308 s");
}

TEST(Custom, GuessesNoValue) {
  EXPECT_THAT(refusal_of(R"([{"name": "", "value": 1}])"), HasSubstr("empty name"));
  EXPECT_EQ(cases_of(R"([{"name": "a", "value": null}])")[0].status, Status::error);
  EXPECT_EQ(cases_of(R"([{"name": "a", "value": "NaN"}])")[0].status, Status::error);
  EXPECT_THAT(refusal_of(R"([{"name": "a", "value": "1,234"}])"), HasSubstr("comma"));
  EXPECT_THAT(refusal_of(R"([{"name": "a", "value": ""}])"), HasSubstr("finite number"));
  EXPECT_THAT(refusal_of(R"([{"name": "a", "value": "2 ms"}])"), HasSubstr("number alone"));
  EXPECT_THAT(refusal_of(R"([{"name": "a", "value": 1}, {"name": "a", "value": 2}])"),
              HasSubstr("two cases are called 'a'"));
}

constexpr std::array every_layout{
    "google/current.json",      "google/before_1_5.json",  "nvbench/keyed_2021.json",
    "nvbench/listed_2021.json", "hyperfine/schema_1.json", "hyperfine/schema_2.json",
    "llama-bench/array.json",   "llama-bench/lines.jsonl", "custom/mixed.json",
    "catch2/version_3.xml",     "nanobench/results.json",  "pytest-benchmark/saved.json"};

TEST(AllFormats, ReadTheSameAsSavedOnWindows) {
  for (const char* name : every_layout) {
    const auto clean = fixture_cases(name);
    const auto saved =
        cases_of("\xEF\xBB\xBF" + replace_all(read_file(fixture(name)), "\n", "\r\n") + "\r\n");
    ASSERT_EQ(names_of(saved), names_of(clean));
    EXPECT_EQ(saved[0].median, clean[0].median);
  }
}

TEST(AllFormats, CallEveryCutFileUnfinished) {
  const ScratchFolder folder;
  for (const char* name : every_layout) {
    const std::string text(trim(read_file(fixture(name))));
    for (std::size_t size = 1; size < text.size(); size += 7) {
      // JSON Lines cut between two lines is a whole, shorter file.
      if (ends_with(name, "jsonl") && (text[size] == '\n' || text[size - 1] == '\n')) continue;
      const Path cut = folder.path() / fmt::format("{}-{}", text.size(), size);
      write_text(cut, text.substr(0, size));
      ASSERT_THAT(error_of([&] { read_any_format(cut); }), HasSubstr("is unfinished")) << name;
    }
  }
}

TEST(AllFormats, SayWhatAnUnusableFileIs) {
  EXPECT_THAT(refusal_of(""), HasSubstr("is empty"));
  EXPECT_THAT(refusal_of(R"({"benchmarks": [{"rate": -n)"), HasSubstr("is unfinished"));
  EXPECT_THAT(refusal_of("loading\n[]"), HasSubstr(":1: starts with text that is not JSON"));
  EXPECT_THAT(refusal_of("loading, 1\nwait, please\n[]"), HasSubstr("text that is not JSON"));
  EXPECT_THAT(refusal_of(R"({"benchmarks": []})"), HasSubstr("holds no cases"));
  EXPECT_THAT(refusal_of(R"({"schema": 1})"), HasSubstr("holds no results of"));
  EXPECT_THAT(error_of([] {
                read_measurement(fixture("custom/mixed.json"), format_named("google"), "out");
              }),
              HasSubstr("out: is in the format custom, not google; set FORMAT custom"));
  EXPECT_THAT(error_of([] { format_named("catch"); }), HasSubstr("catch2, custom, google"));
}

TEST(AllFormats, RefuseAFilePastTheLimitUnread) {
  const ScratchFolder folder;
  const Path file = folder.path() / "sparse.json";
  write_text(file, "[");
  std::filesystem::resize_file(file, max_result_bytes + 1);
  EXPECT_THAT(error_of([&] { read_any_format(file); }), HasSubstr("limit of 1024 MiB"));
}

TEST(AllFormats, RefuseSeveralDocumentsInOneFile) {
  for (const char* name : every_layout) {
    if (ends_with(name, "jsonl")) continue;
    const std::string text = read_file(fixture(name));
    // Appended, and written over a longer one.
    for (const std::string& more : {text, text.substr(text.size() - 9), std::string("done")}) {
      EXPECT_THAT(refusal_of(text + more), HasSubstr("several processes")) << name;
    }
  }
  const std::string line = R"({"benchmarks": [{"name": "a", "real_time": 1}]})";
  EXPECT_THAT(refusal_of(line + "\n" + line), HasSubstr(":2: goes on after"));
  EXPECT_THAT(refusal_of(R"([{"name": "a", "value": 9, "value": 1}])"), HasSubstr("twice"));
}

}  // namespace perfband
