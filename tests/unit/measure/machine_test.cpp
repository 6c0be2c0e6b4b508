#include "measure/profile.hpp"
#include "measure/steadiness.hpp"
#include "partner/cmake_cache.hpp"
#include "report/terminal.hpp"
#include "support.hpp"

namespace perfband {

TEST(Profile, IsAReadableName) {
  EXPECT_EQ(profile_slug("NVIDIA H100 80GB HBM3"), "nvidia-h100-80gb-hbm3");
  EXPECT_EQ(profile_slug("NVIDIA A100-SXM4-40GB MIG 1g.5gb"), "nvidia-a100-sxm4-40gb-mig-1g.5gb");
  EXPECT_EQ(profile_slug("Intel(R) Xeon(R) CPU E5-2690 v4"), "intel-xeon-e5-2690-v4");
}

TEST(Steadiness, SlowPhasesWidenOnlyTheBandAlone) {
  std::vector<double> times(800, 1);
  std::fill(times.begin() + 400, times.end(), 1.5);
  const Steadiness found = steadiness_of(times);
  EXPECT_DOUBLE_EQ(found.swing, 0.5);
  EXPECT_DOUBLE_EQ(found.band_alone, 0.5);
  EXPECT_EQ(found.band_paired, 0);
}

TEST(Steadiness, OnlyALastingShareOfTheCoresIsCrowding) {
  EXPECT_EQ(crowding(10, 10, 2), 0.5);
  EXPECT_EQ(crowding(0.02, 0.01, 2), 0);
}

TEST(CMakeCache, TheBaseGetsTheOptionsButNotTheOutputFolders) {
  const CMakeCache cache = parse_cmake_cache(
      "# comment: a=b\n//help: a=b\nCMAKE_GENERATOR:INTERNAL=Ninja\nFLAGS:STRING=-DA=1 -DB=x:y\n"
      "FETCHCONTENT_BASE_DIR:PATH=/r/build/_deps\nCMAKE_TOOLCHAIN_FILE:FILEPATH=/r/build/t.cmake\n"
      "LIBRARY_OUTPUT_PATH:PATH=/r/lib\nCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE:PATH=/out\n"
      "PERFBAND_BASELINE_DIR:PATH=/r/perf\np_SOURCE_DIR:STATIC=/r\n");
  EXPECT_THAT(same_options(cache, {"/r", "/r/build", "/c"}),
              ElementsAre("--no-warn-unused-cli", "-G", "Ninja",
                          "-DCMAKE_TOOLCHAIN_FILE:FILEPATH=/r/build/t.cmake",
                          "-DFLAGS:STRING=-DA=1 -DB=x:y", "-DPERFBAND_BASELINE_DIR:PATH=/c/perf"));
}

TEST(Terminal, UsersTextCannotActAsACommand) {
  EXPECT_EQ(printable_lines("::error::x\n ::add-mask::\x1b[2J", ""),
            "\\::error::x\n \\::add-mask::\\x1b[2J\n");
  EXPECT_EQ(printable("<CTestMeasurement ##[error]"), "<\\CTestMeasurement #\\#[error]");
  EXPECT_EQ(aligned_table({{"\u00b5s", "1"}, {"abc", "22"}}, "lr"), "  \u00b5s    1\n  abc  22\n");
}

}  // namespace perfband
