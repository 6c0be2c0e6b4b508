#include <algorithm>
#include <random>

#include "files.hpp"
#include "run/comparison.hpp"

namespace perfband {
namespace {

std::string trace_event(const char* category, const std::string& name, double start,
                        double duration, const std::string& arguments = "", int thread = 1) {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": {}, "ts": {}, "dur": {}, )"
      R"("args": {{{}}}}})",
      category, name, thread, 1e12 + start, duration, arguments);
}

// A launch at `time`, whose kernel runs long after it.
std::string launch_of(const std::string& kernel, double time, double start, double duration,
                      int thread = 1, const std::string& grid = "[1, 1, 1]") {
  const std::string id = fmt::format(R"("correlation": {:.0f})", time);
  return trace_event("cuda_runtime", "cudaLaunchKernel", time, 1, id, thread) + "," +
         trace_event("kernel", kernel, 1e6 + start, duration,
                     id + R"(, "device": 1, "grid": )" + grid, 7);
}

std::string torch_trace(const std::vector<std::string>& events) {
  return R"({"schemaVersion": 1, "traceEvents": [{"ph": "M", "pid": 1},)" + join(events, ",\n") +
         R"(], "deviceProperties": [{"id": 0, "name": "Idle"}, {"id": 1, "name": "Card"}]})";
}

Case case_called(const Measurement& results, const std::string& name) {
  for (const Case& item : results.cases) {
    if (item.name == name) return item;
  }
  throw std::logic_error("no case " + name + " in " + join(names_of(results.cases), ", "));
}

// Three steps, of which the first is ten times as slow.
std::vector<std::string> training_steps() {
  std::vector<std::string> events;
  for (const int step : {0, 1, 2}) {
    const double at = 1000 * step;
    const double scale = step == 0 ? 10 : 1;
    events.insert(
        events.end(),
        {trace_event("user_annotation", fmt::format("ProfilerStep#{}", step), at, 900),
         trace_event("user_annotation", "load", at + 1, 4.5),
         trace_event("cpu_op", "aten::mm", at + 10, 20,
                     R"("Input Dims": [[8, 4], []], "Input type": ["c10::Half", "Scalar"])"),
         trace_event("cpu_op", "aten::view", at + 40, 1),
         launch_of("void gemm<8>(float*)", at + 11, at, 30 * scale),
         launch_of("beside", at + 12, at + 20, 20 * scale, 2),
         launch_of("later", at + 500, at + 500, 5 * scale, 2)});
  }
  return events;
}

}  // namespace

TEST(ChromeTrace, TakesTheDevicesTimeWithoutTheWarmUp) {
  const ResultFile file = results_of(torch_trace(training_steps()));
  const Measurement& results = file.measurement;
  EXPECT_EQ(file.format, "trace");
  ASSERT_THAT(names_of(results.cases),
              ElementsAre("range/ProfilerStep", "range/load", "kernel/beside",
                          "kernel/gemm<8>(float*)", "kernel/later", "op/aten::mm Half[8,4]"));
  // Overlap counts once, gaps do not, and another thread's launches belong to a range only.
  const Case step = results.cases[0];
  EXPECT_THAT(step.samples, testing::Each(testing::DoubleNear(45e-6, 1e-12)));
  EXPECT_EQ(step.sample_count, 2);
  EXPECT_EQ(step.metrics.at("launches"), 3);
  EXPECT_DOUBLE_EQ(step.metrics.at("elapsed"), 900e-6);
  EXPECT_EQ(step.breakdown.at(1).name, "gemm<8>(float*)");
  EXPECT_DOUBLE_EQ(step.breakdown.at(1).seconds, 30e-6);
  EXPECT_DOUBLE_EQ(median_of(results.cases[5]), 30e-6);
  EXPECT_DOUBLE_EQ(median_of(results.cases[4]), 5e-6);
  EXPECT_EQ(step.method.at("timer"), "trace-device");
  EXPECT_EQ(results.cases[1].method.at("timer"), "trace-host");
  EXPECT_EQ(step.step, 100e-9);
  EXPECT_EQ(step.cpu_sign, "");
  EXPECT_EQ(results.context.at("device"), "Card");
  EXPECT_THAT(results.notes, ElementsAre(HasSubstr("device's, but the host's for 1 case")));
}

TEST(ChromeTrace, TheOrderOfEventsDoesNotMatter) {
  std::vector<std::string> events = training_steps();
  const auto clean = cases_of(torch_trace(events));
  std::mt19937 random(1);
  for (int trial = 0; trial < 20; ++trial) {
    std::shuffle(events.begin(), events.end(), random);
    const auto cases = cases_of("\xEF\xBB\xBF" + torch_trace(events));
    ASSERT_EQ(names_of(cases), names_of(clean));
    for (std::size_t index = 0; index < cases.size(); ++index) {
      EXPECT_DOUBLE_EQ(median_of(cases[index]), median_of(clean[index]));
    }
  }
}

TEST(ChromeTrace, ALabelledWarmUpIsLeftOutWhole) {
  std::vector<std::string> events{trace_event("user_annotation", "Warm-up", 0, 4500)};
  for (int call = 0; call < 8; ++call) {
    events.push_back(trace_event("user_annotation", "f", 1000 * call, 10));
    events.push_back(launch_of("k", 1000 * call + 1, 1000 * call, call < 5 ? 100 : 7));
  }
  const auto cases = cases_of(torch_trace(events));
  ASSERT_THAT(names_of(cases), ElementsAre("range/f", "kernel/k"));
  for (const Case& item : cases) EXPECT_DOUBLE_EQ(median_of(item), 7e-6);
}

TEST(ChromeTrace, AWarmUpInsideARangeStillCountsForIt) {
  for (const char* label : {"warmup", "lr_warmup"}) {
    const auto cases = cases_of(
        torch_trace({trace_event("user_annotation", "f", 0, 100),
                     trace_event("user_annotation", label, 5, 10), launch_of("k", 6, 6, 7)}));
    EXPECT_DOUBLE_EQ(median_of(cases[0]), 7e-6);
    EXPECT_EQ(cases.size(), label[0] == 'w' ? 1 : 3);
  }
}

TEST(ChromeTrace, WorkThatMovesToTheHostIsNoGain) {
  const auto results = [](double on_host, double on_device) {
    return results_of(torch_trace(
        {trace_event("user_annotation", "f", 0, on_host), launch_of("k", 1, 1, on_device)}));
  };
  const auto verdict = [&](double on_host, double on_device) {
    return compare_results(results(50, 1000), results(on_host, on_device), {}).cases[0].verdict;
  };
  EXPECT_EQ(verdict(50000, 20), Verdict::regressed);
  EXPECT_EQ(verdict(2000, 1000), Verdict::pass);
}

TEST(ChromeTrace, LostWorkNeverPassesForAGain) {
  const std::string lost =
      trace_event("cuda_runtime", "cudaLaunchKernel", 5, 1, R"("correlation": 5)");
  const auto cases = cases_of(
      torch_trace({trace_event("user_annotation", "f", 0, 10), launch_of("k", 1, 1, 3), lost}));
  EXPECT_EQ(cases[0].status, Status::error);
  EXPECT_THAT(cases[0].message, HasSubstr("synchronise"));
}

TEST(ChromeTrace, AKernelsGridsAreCasesOfTheirOwn) {
  const Measurement results =
      results_of(torch_trace({launch_of("k", 1, 1, 3), launch_of("k", 2, 9, 0, 1, "[4, 2, 1]")}))
          .measurement;
  EXPECT_THAT(names_of(results.cases), ElementsAre("kernel/k grid[1,1,1]", "kernel/k grid[4,2,1]"));
  EXPECT_EQ(results.cases[1].step, 1.1e-6);
  EXPECT_GT(median_of(results.cases[1]), 0);
  EXPECT_THAT(results.notes.back(), HasSubstr("2 cases with one call"));
}

TEST(ChromeTrace, OnnxRuntimesKernelsBelongToTheNodeBeforeThem) {
  const auto run = [](const char* provider, bool has_kernels) {
    std::vector<std::string> events{
        trace_event("Session", "session_initialization", 0, 50),
        trace_event("Session", "model_run", 100, 90),
        trace_event("Node", "shape_kernel_time", 101, 2, R"("provider": "CPUExecutionProvider")"),
        trace_event("Node", "mm_fence_before", 104, 0),
        trace_event(
            "Node", "mm_kernel_time", 105, 4,
            fmt::format(R"("provider": "{}", "input_type_shape": [{{"float": [2]}}])", provider))};
    if (has_kernels) {
      events.push_back(
          trace_event("Kernel", "_Z4gemmv", 120, 30, R"("parent_name": "mm_kernel_time")"));
      events.push_back(trace_event("Kernel", "orphan", 160, 10));
    }
    return results_of("[" + join(events, ",") + "]").measurement;
  };
  const Measurement traced = run("CUDAExecutionProvider", true);
  EXPECT_DOUBLE_EQ(median_of(case_called(traced, "range/model_run")), 40e-6);
  EXPECT_DOUBLE_EQ(median_of(case_called(traced, "op/mm float[2]")), 30e-6);
  EXPECT_DOUBLE_EQ(median_of(case_called(traced, "kernel/gemm")), 30e-6);
  EXPECT_EQ(case_called(traced, "op/shape").method.at("timer"), "trace-host");

  // Such a node's own time is that of its launch.
  const Measurement untraced = run("DmlExecutionProvider", false);
  EXPECT_THAT(names_of(untraced.cases), ElementsAre("range/model_run", "op/shape"));
  EXPECT_EQ(untraced.cases[0].cpu_sign, "");
  EXPECT_THAT(untraced.notes[0], HasSubstr("no kernels of DmlExecutionProvider"));

  const Measurement on_cpu = run("CPUExecutionProvider", false);
  EXPECT_DOUBLE_EQ(median_of(case_called(on_cpu, "op/mm float[2]")), 4e-6);
  EXPECT_EQ(on_cpu.context.at("device"), cpu_device);
  EXPECT_NE(on_cpu.cases[0].cpu_sign, "");
}

TEST(ChromeTrace, RefusesWhatIsNoWholeTrace) {
  const std::string whole = torch_trace(training_steps());
  for (std::size_t size = 30; size < whole.size(); size += 97) {
    EXPECT_THAT(refusal_of(whole.substr(0, size)),
                testing::AnyOf(HasSubstr("unfinished"), HasSubstr("no valid trace")));
  }
  EXPECT_THAT(refusal_of(whole + whole), HasSubstr("no valid trace: parse error at line"));
  EXPECT_THAT(refusal_of(replace_all(whole, R"("dur": 900)", R"("dur": -1)")),
              HasSubstr("event 2 needs a time"));
  EXPECT_THAT(refusal_of(torch_trace({trace_event("other", "f", 0, 1)})),
              HasSubstr("holds no range"));
  EXPECT_THAT(refusal_of("\x1f\x8b\x08"), HasSubstr("gzip"));
  EXPECT_THAT(refusal_of(R"({"traceEvents": )" + std::string(100, '[')), HasSubstr("64 levels"));
  EXPECT_THAT(refusal_of(R"({"traceEvents": [")" + std::string(9 * mebibyte, 'x')),
              HasSubstr("limit of 8 MiB"));
  std::vector<std::string> events;
  for (int label = 0; label <= 20'000; ++label) {
    events.push_back(trace_event("user_annotation", std::to_string(label), label, 1));
  }
  EXPECT_THAT(refusal_of(torch_trace(events)), HasSubstr("limit of 20000 names"));
}

}  // namespace perfband
