"""Plain ctest takes turns with the program that the last update measured."""

import json
import shutil

from support import ProjectTest

# Its time is the product of the library's cost, two files' and the machine's.
BENCHMARK = """
#include <benchmark/benchmark.h>
#include <cstdlib>
#include <fstream>
double cost();
double number_in(const char* file) { double value = 0; std::ifstream(file) >> value; return value; }
void work(benchmark::State& state) {
  const double time = cost() * number_in(std::getenv("INPUT")) * number_in(BUILT_IN) *
                      std::atof(std::getenv("MACHINE"));
  for (auto _ : state) state.SetIterationTime(time * 1e-6);
}
BENCHMARK(work)->UseManualTime()->Iterations(1);
"""
PROJECT = """
add_library(engine SHARED engine.cpp)
add_perf_test(NAME t SOURCES bench.cpp LIBRARIES engine TOLERANCE 10% BUDGET 0
              ENVIRONMENT "INPUT=${PROJECT_SOURCE_DIR}/input" DATA input)
target_compile_definitions(perf_t PRIVATE "BUILT_IN=\\"${PROJECT_SOURCE_DIR}/built_in\\"")
"""


class References(ProjectTest):
    def start(self, *options):
        project = self.project
        project.cmake_lists(PROJECT, "CXX")
        for name, text in (("bench.cpp", BENCHMARK), ("input", "1"), ("built_in", "1")):
            project.write(name, text)
        project.write("engine.cpp", "double cost() { return 100; }")
        project.env["MACHINE"] = "1"
        project.check("sh", "-c", "git init -q && git add .")
        project.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=", *options)
        self.assert_passes(project.update())
        self.store = project.build_dir / "perfband/references"
        return project

    def costs(self, microseconds):
        self.project.write("engine.cpp", f"double cost() {{ return {microseconds}; }}")
        self.project.build()

    def test_the_machine_cancels_out_and_all_that_the_change_touches_counts(self):
        # With DT_RPATH, LD_LIBRARY_PATH alone could not give the copy its own library.
        project = self.start("-DCMAKE_EXE_LINKER_FLAGS=-Wl,--disable-new-dtags")
        self.assert_passes(project.ctest(MACHINE=1.25), "paired with the kept reference",
                           "its files are the same", "100.0 us 125.0 us 125.0 us")
        self.assertEqual(project.result("t")["cases"][0]["rounds"], 1)
        self.assert_fails(project.ctest(MACHINE=1.25, PERFBAND_BASE="none"), "against the baseline")
        self.assert_passes(project.update(MACHINE=1.25), "unchanged")

        self.costs(105)
        self.assert_passes(project.ctest(MACHINE=1.25), "+5.0%")
        self.costs(120)
        self.assert_fails(project.ctest(MACHINE=0.5, LD_LIBRARY_PATH=project.build_dir),
                          "+20.0%")
        self.costs(100)
        project.write("input", "2")
        self.assert_fails(project.ctest(MACHINE=0.5), "+100.0%", "kept reference")
        project.write("input", "1")
        project.write("built_in", "2")
        self.assert_fails(project.ctest(), "+100.0%", "built_in, which has changed")

    def test_creep_is_not_forgiven_and_a_reference_goes_with_its_figures(self):
        project = self.start()
        path = project.baseline_path("t")
        first = path.read_text()
        self.costs(107)
        self.assert_passes(project.update(MACHINE=1.25), "unchanged")
        self.costs(114.5)
        self.assert_fails(project.ctest(MACHINE=0.5), "+14.5%")
        self.assert_passes(project.update(MACHINE=0.5), "100.0 us to 114.5 us")
        self.assert_passes(project.ctest(MACHINE=1.25), "its files are the same")

        path.write_text(first)
        self.assert_fails(project.ctest(MACHINE=0.5), "+14.5%", "kept reference")
        path.write_text(first.replace("100.0 us", "90 us"))
        self.assert_fails(project.ctest(), "against the baseline", "perfband against --build")

        for microseconds in (200, 300, 400, 500, 600):
            self.costs(microseconds)
            self.assert_fails(project.ctest(PERFBAND_RECORD=1))
            self.assert_passes(project.perfband("accept", project.build_dir))
        self.assertEqual(len(list((self.store / "tests/t").iterdir())), 4)
        self.assertEqual(len({file.stat().st_ino for file in self.store.rglob("input")}), 1)
        self.assertEqual({file.stat().st_nlink > 1 for file in (self.store / "files").iterdir()},
                         {True})

    def test_a_damaged_reference_is_dropped_and_a_first_one_keeps_its_place_in_the_band(self):
        project = self.start()
        for name, damage, note in (("libengine.so", lambda file: file.write_text("x"), "damaged"),
                                   ("reference.json", lambda file: file.write_text("{"), "json"),
                                   ("reference.json", lambda file: file.unlink(), "half written")):
            damage(next(self.store.rglob(name)))
            self.assert_passes(project.ctest(), "reference was dropped", note,
                               "against the baseline")
            self.assertNotIn("dropped", project.ctest().stdout)
            self.assert_passes(project.update(), "unchanged")
        shutil.rmtree(self.store)
        self.costs(107)
        self.assert_passes(project.update(), "unchanged")
        self.costs(114.5)
        self.assert_fails(project.ctest(), "+14.5%", "kept reference")

    def test_against_keeps_the_commit_that_recorded_the_baselines(self):
        project = self.start()

        def against():
            return project.perfband("against", "--build", project.build_dir, MACHINE=1.25)

        project.check("sh", "-c", "git add CMakeLists.txt && git commit -qm start")
        self.assert_fails(against(), "no commit holds timings for this machine")
        project.check("sh", "-c", "git add . && git commit -qm record")
        self.costs(107)
        baseline = project.baseline("t")
        baseline["cases"]["work"]["note"] = "no new figure"
        project.baseline_path("t").write_text(json.dumps(baseline))
        project.check("git", "commit", "-qam", "creep")
        shutil.rmtree(self.store)
        self.assert_passes(against(), "recorded the baselines of 1 test")
        self.assert_passes(project.ctest(MACHINE=1.25), "kept reference", "+7.0%")
        self.costs(114.5)
        self.assert_fails(project.ctest(MACHINE=0.5), "+14.5%")
