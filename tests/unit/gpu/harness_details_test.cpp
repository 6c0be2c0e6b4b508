#include "formats/harness_details.hpp"

#include <gmock/gmock.h>

#include "harness/cuda/readings.cpp"
#include "harness/loop/batch.cpp"

namespace perfband {
namespace {

void apply_label(const std::string& label, Case& result) {
  const Document row(to_text(Json{{"label", label}}), "row");
  apply_harness_details(row.root(), result);
}

harness::Batch batch_with(const std::vector<cuda::detail::CardReading>& readings) {
  harness::Batch batch;
  batch.method = {"Some GPU", "cupti", "cold", 40e-9, 2e12};
  cuda::detail::apply_readings(readings, "", batch);
  return batch;
}

harness::Batch steady_batch() { return batch_with({{300, 0, 1}, {1500, 0, 1}}); }

TEST(HarnessDetails, ReadsWhatTheHarnessWrote) {
  auto batch = steady_batch();
  const std::string name = R"(k<"a\b">)";
  batch.timing.breakdown = {{name, 1.5e-6, 3, {{"grid", "4x4"}, {"local memory", "0"}}}};
  Case result;
  result.metrics = {{"bytes_per_second", 1.5e12}, {"flops", 3e9}};
  apply_label(label_for_runner(batch), result);
  EXPECT_EQ(result.method, (Facts{{"device", "Some GPU"}, {"timer", "cupti"}, {"cache", "cold"}}));
  EXPECT_EQ(result.clock_hz, 1.5e9);
  EXPECT_EQ(result.step, 40e-9);
  EXPECT_EQ(result.disturbance, "");
  ASSERT_EQ(result.breakdown.size(), 1U);
  EXPECT_EQ(result.breakdown[0].name, name);
  EXPECT_EQ(result.breakdown[0].seconds, 1.5e-6);
  EXPECT_EQ(result.breakdown[0].count, 3);
  EXPECT_EQ(result.breakdown[0].shape, (Facts{{"grid", "4x4"}}));
  EXPECT_THAT(result.notes, testing::ElementsAre("1.5 TB/s, 75% of peak bandwidth, 3 GFLOP/s"));
}

TEST(HarnessDetails, ARunByHandStillNamesItsMethodAndCard) {
  auto batch = steady_batch();
  batch.method = {"Some GPU", "events-graph-50", "rotating", 22e-9};
  batch.state.disturbance = "another process is using the GPU";
  Case result;
  apply_label(label_for_person(batch), result);
  EXPECT_EQ(result.method,
            (Facts{{"device", "Some GPU"}, {"timer", "events-graph-50"}, {"cache", "rotating"}}));
  EXPECT_EQ(result.disturbance, "another process is using the GPU");
}

TEST(HarnessDetails, ATimerThatTellsNoStepStillHasOne) {
  for (const auto& [timer, step] : Metrics{{"cupti", 100e-9},
                                           {"cupti-graph-4", 25e-9},
                                           {"events-graph-100", 11e-9},
                                           {"vulkan-timestamps", 1.1e-6},
                                           {"unheard-of", 1.1e-6}}) {
    Case result;
    apply_label(R"(perfband-cuda:{"schema":1,"cache":"warm","timer":")" + timer + "\"}", result);
    EXPECT_DOUBLE_EQ(result.step, step) << timer;
  }
}

TEST(HarnessDetails, EachKernelGetsAReadableNameOfItsOwn) {
  auto batch = steady_batch();
  batch.timing.breakdown = {{"_ZN2ns4gemmIfLi16EEEvPT_", 1, 1},
                            {"_Z3addPf", 1, 2},
                            {"_Z3addPi", 1, 3},
                            {"_ZN35_GLOBAL__N__1a2b3c4d_4_a_cu_5e6f7a84holdEv", 1, 4},
                            {"_ZN35_GLOBAL__N__1a2b3c4d_4_b_cu_5e6f7a84holdEv", 1, 5},
                            {"[memset]", 1, 6}};
  Case result;
  apply_label(label_for_runner(batch), result);
  Metrics counts;
  for (const Activity& activity : result.breakdown) counts[activity.name] = activity.count;
  EXPECT_EQ(counts, (Metrics{{"ns::gemm<float, 16>", 1},
                             {"add(float*)", 2},
                             {"add(int*)", 3},
                             {"hold()", 9},
                             {"[memset]", 6}}));
}

TEST(HarnessDetails, OneSpoiledRepetitionSpoilsTheCase) {
  const auto hot = batch_with({{300, 0, 1}, {1500, 0x20 | 0x1, 1}});
  Case result;
  apply_label(label_for_runner(hot), result);
  apply_label(label_for_runner(steady_batch()), result);
  EXPECT_EQ(result.disturbance, "the GPU is throttled (software thermal slowdown)");
  EXPECT_EQ(result.card.clock_reasons,
            (std::set<std::string>{"idle", "software thermal slowdown"}));
}

TEST(HarnessDetails, LeavesOtherLabelsAloneAndRefusesDamagedOnes) {
  Case result;
  apply_label("{\"timer\": \"mine\"}", result);
  apply_label("mine, cold, a few samples on Monday", result);
  EXPECT_TRUE(result.method.empty());
  EXPECT_THROW(apply_label("perfband-cuda:{\"schema\":1,", result), Error);
  EXPECT_THROW(apply_label(R"(perfband-cuda:{"schema":2,"timer":"a","cache":"b"})", result), Error);
}

}  // namespace
}  // namespace perfband
