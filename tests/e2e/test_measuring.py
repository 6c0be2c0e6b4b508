"""How a program is run must not hide a slowdown."""

import os
import unittest

from support import ProjectTest, google_json

BENCHMARK = """
#include <benchmark/benchmark.h>
#include <sched.h>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>
static bool leaked = false;
static std::atomic<bool> asked{false};
static void timed(benchmark::State& state, const char* name, double microseconds) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  std::ofstream(std::getenv("LOG"), std::ios::app) << name << ' ' << CPU_COUNT(&cores) << '\\n';
  for (auto _ : state) state.SetIterationTime(microseconds * 1e-6);
}
static void add(const std::string& name, double (*work)()) {
  benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) {
    timed(state, name.c_str(), work());
  })->UseManualTime()->Iterations(1);
}
static const bool registered = [] {
  add("fill", [] { leaked = std::getenv("LEAK") != nullptr; return 10.0; });
  add("lookup", [] { return leaked ? 30.0 : 10.0; });
  add("tail", [] { static int n = 0; return std::getenv("TAIL") && ++n % 4 == 0 ? 50.0 : 10.0; });
  add("child", [] { return 10.0 + std::system("true"); });
  add("late_thread", [] { static int n = 0; if (++n > 1) std::thread([] {
    for (volatile int i = 0; i < 300000;) i = i + 1; }).join(); return 10.0; });
  add("pool", [] {
    static const int once = (std::thread([] {
      for (;; std::this_thread::yield()) asked = false; }).detach(), 0);
    for (asked = true; asked;) std::this_thread::yield();
    return 10.0 + once; });
  for (int n = 0; std::getenv("MANY") && n < 250; ++n) {
    benchmark::RegisterBenchmark(("m(" + std::to_string(n)).c_str(), [=](benchmark::State& state) {
      const bool slow = n == std::atoi(std::getenv("MANY"));
      for (auto _ : state) state.SetIterationTime(slow ? 2e-5 : 1e-5);
    })->UseManualTime()->Iterations(1);
  }
  return true;
}();
"""


class InTurns(ProjectTest):
    def start(self, options):
        project = self.project
        project.write("bench.cpp", BENCHMARK)
        project.env["LOG"] = str(project.root / "log")
        self.declare(options)
        self.assert_passes(project.update())
        return project

    def declare(self, options):
        self.project.cmake_lists("find_package(Threads)\nadd_perf_test(NAME t SOURCES bench.cpp "
                                 f"LIBRARIES Threads::Threads BUDGET 0 {options})", "CXX")
        self.project.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=")

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two cores")
    def test_only_a_case_that_works_alone_is_pinned(self):
        self.project.env["PERFBAND_BASE"] = "none"  # Proving a reference would measure it again.
        project = self.start("FILTER fill|child|thread|pool")
        lines = (project.root / "log").read_text().splitlines()
        pinned = [line.split()[0] for line in lines if line.endswith(" 1")]
        self.assertEqual(set(pinned), {"fill", "late_thread"})
        self.assertEqual(pinned.count("late_thread"), 1)

    def test_order_tails_and_inherited_flags(self):
        project = self.start("FILTER fill|lookup|tail")
        self.assert_passes(project.update(BENCHMARK_FILTER="fill", BENCHMARK_LIST_TESTS="true"),
                           "unchanged")
        self.assert_fails(project.ctest(LEAK=1, PERFBAND_BASE="none"), "depends on the order")
        self.assertEqual(project.verdicts("t"),
                         {"fill": "pass", "lookup": "regressed", "tail": "pass"})
        self.declare("FILTER fill|lookup|tail ENVIRONMENT TAIL=1")
        self.assert_passes(project.ctest(), "95th percentile moved by +400.0%")
        self.declare("FILTER fill|lookup|tail METRICS mean p95")
        self.assert_passes(project.update())
        self.declare("FILTER fill|lookup|tail METRICS mean p95 ENVIRONMENT TAIL=1")
        self.assert_fails(project.ctest(), "regressed tail p95 10.00 us 10.00 us 50.00 us",
                          "regressed tail mean")
        self.assertEqual(project.verdicts("t"),
                         {"fill": "pass", "lookup": "pass", "tail": "regressed"})

    def test_the_cases_of_a_large_program_share_turns_and_keep_their_own_figures(self):
        project = self.start("FILTER ^m ENVIRONMENT MANY=-1")
        self.declare("FILTER ^m ENVIRONMENT MANY=10")
        self.assert_fails(project.ctest(), "1 regressed, 249 pass")
        self.assertEqual(project.verdicts("t")["m(10"], "regressed")


class Writers(ProjectTest):
    def run_script(self, script):
        project = self.project
        project.write("result", google_json({"a": 1}))
        project.write("bench.sh", script)
        project.cmake_lists('add_perf_test(NAME t COMMAND sh bench.sh {output} BUDGET 0 '
                            'WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")')
        project.configure()
        return project.ctest()

    def test_a_result_that_several_processes_write_is_an_error(self):
        self.assert_fails(self.run_script('cp result "$1"; cp result "$1"'), "several processes")

    def test_one_writer_or_a_filter_may_write_it_again(self):
        for script in ('text=$(cat result); echo "$text" >"$1"; echo "$text" >"$1"',
                       'cp result "$1"; sed -i s/us/ms/ "$1"', ': >"$1"; cp result "$1"'):
            self.assert_passes(self.run_script(script), "1 new")
