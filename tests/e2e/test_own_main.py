"""Existing benchmarks take turns, or say why not."""

from support import ProjectTest

PROGRAM = """
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <sys/file.h>
#include <cstdlib>
#include "code.h"
#if __has_include(<perfband/main.hpp>)
#include <perfband/main.hpp>
#endif
static bool locked(int how) {
  static const bool held = flock(open(std::getenv("STORE"), O_CREAT | O_RDWR, 0600), how) == 0;
  return held;
}
static void work(benchmark::State& state) {
  const std::string need = std::getenv("NEED") ? std::getenv("NEED") : "";
  if (need == "exit" && !locked(LOCK_EX | LOCK_NB)) std::exit(3);
  if (need == "error" && !locked(LOCK_EX | LOCK_NB)) state.SkipWithError("the store is in use");
  if (need == "wait") locked(LOCK_EX);
  if (COST < 0) std::abort();
  for (auto _ : state) state.SetIterationTime(COST * 1e-6);
}
#define OPTIONS ->UseManualTime()->Iterations(1)
"""
WITH_MACRO = "BENCHMARK(work) OPTIONS;\nBENCHMARK_MAIN();\n"
WITH_CALL = """int main(int argc, char** argv) {
  benchmark::RegisterBenchmark("work", work) OPTIONS;
  benchmark::Initialize(&argc, argv);
  return perfband::run_benchmarks() == 1 ? 0 : 1;
}
"""
ADVICE = "target_link_libraries(bench PRIVATE perfband::main)"


class OwnMain(ProjectTest):
    def start(self, main, more=ADVICE):
        project = self.project
        project.env.update(STORE=str(project.root / "store"))
        project.write("bench.cpp", PROGRAM + main)
        self.declare(more)
        self.costs(100)
        return project

    def declare(self, more):
        self.project.cmake_lists(
            "add_executable(bench bench.cpp)\n"
            f"target_link_libraries(bench PRIVATE benchmark::benchmark)\n{more}\n"
            "add_perf_test(NAME t TARGET bench BUDGET 0)", "CXX")
        self.project.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=")

    def costs(self, microseconds):
        self.project.write("code.h", f"#define COST {microseconds}\n")
        self.project.build()

    def codes(self):
        return self.project.result("t").get("note_codes", [])

    def test_the_advised_line_gives_an_unchanged_program_turns(self):
        project = self.start(WITH_MACRO, more="")
        self.assert_passes(project.update(), "bench has its own main", ADVICE)
        self.assert_passes(project.ctest(), ADVICE)
        self.declare(ADVICE)
        project.build()
        self.assert_passes(project.ctest(), "the next update keeps one that does")
        self.assert_passes(project.update())
        self.costs(130)
        done = project.ctest()
        self.assert_fails(done, "regressed work")
        self.assertNotIn("takes no turns", done.stdout)
        self.assert_passes(project.run(project.build_dir / "bench"), "work/iterations:1")

    def test_a_main_that_registers_its_cases_calls_one_function(self):
        project = self.start(WITH_CALL)
        self.assert_passes(project.update())
        self.assertNotIn("takes_no_turns", self.codes())
        self.assert_passes(project.run(project.build_dir / "bench"), "work/iterations:1")

    def test_sides_that_cannot_be_alive_together_run_one_after_the_other(self):
        project = self.start(WITH_MACRO)
        self.assert_passes(project.update(NEED="exit"), "is now a kept reference")
        self.costs(101)
        for need in ("exit", "error", "wait"):
            with self.subTest(need):
                self.assert_passes(project.ctest(NEED=need), "paired with the kept reference")
                self.assertIn("one_at_a_time", self.codes())
        self.costs(130)
        self.assert_fails(project.ctest(NEED="exit"), "regressed work", "cannot be alive together")

    def test_a_program_that_crashes_by_itself_is_still_an_error(self):
        project = self.start(WITH_MACRO)
        self.assert_passes(project.update())
        self.costs(-1)
        self.assert_fails(project.ctest(), "signal 6")
        self.assertNotIn("one_at_a_time", self.codes())
