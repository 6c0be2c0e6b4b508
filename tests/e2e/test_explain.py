"""`perfband explain`. The planted function does twenty times the others' work."""

import shutil
import subprocess
import unittest

from fake_gpu import FakeGpuTest
from support import PERFBAND, ProjectTest

BENCHMARK = """
#include <benchmark/benchmark.h>
#include "code.h"
#define LOOP(name, count) __attribute__((noipa)) void name() { \
  for (int i = 0; i < (count); ++i) benchmark::DoNotOptimize(i); }
LOOP(steady_part, 1000)
LOOP(planted_part, PLANTED)
static void hurt(benchmark::State& state) {
  for (auto _ : state) { steady_part(); planted_part(); }
}
static void spared(benchmark::State& state) {
  for (auto _ : state) { steady_part(); state.SetIterationTime(1e-4); }
}
BENCHMARK(spared)->UseManualTime();
BENCHMARK(hurt);
"""


def may_profile():
    command = "perf record --event=cpu-clock --output=- true"
    return subprocess.run(command, shell=True, capture_output=True, check=False).returncode == 0


class Host(ProjectTest):
    def setUp(self):
        super().setUp()
        self.base = self.new_project()
        for side, planted in ((self.base, 0), (self.project, 20000)):
            side.write("bench.cpp", BENCHMARK)
            side.write("code.h", f"#define PLANTED {planted}\n")
            side.cmake_lists("add_perf_test(NAME t SOURCES bench.cpp BUDGET 0)", "CXX")
            side.configure("-DPERFBAND_CUDA=OFF")
            side.build()
        self.project.env["PERFBAND_BASE"] = str(self.base.build_dir)

    def explain(self, *arguments, **env):
        return self.project.perfband("explain", *arguments, "--build", self.project.build_dir,
                                     **env)

    @unittest.skipUnless(may_profile(), "perf is missing or forbidden")
    def test_the_advised_command_lists_the_planted_function_first(self):
        done = self.project.perfband("run", self.project.build_dir, "t")
        [command] = [line for line in done.stdout.splitlines() if " explain " in line]
        # The last run's result names the base.
        done = self.project.run("sh", "-c", command, PERFBAND_BASE="")
        self.assert_passes(done, "hurt in t", "One iteration took", "in the base")
        self.assertRegex(done.stdout, r"take longer:\n.* function\n.* planted_part")

    def test_what_stands_in_its_way_is_named_with_the_cure(self):
        self.assert_fails(self.explain("u"), "has no perf test 'u'")
        self.assert_fails(self.explain("t"), "run it, or name a case")
        self.assert_fails(self.explain("t", "hurt", PERFBAND_BASE=""), "`perfband against main`")
        tools = self.project.root / "tools"
        tools.mkdir()
        self.assert_fails(self.explain("t", "hurt", PATH=tools), "install linux-perf")
        (tools / "perf").symlink_to(shutil.which("false"))
        self.assert_fails(self.explain("t", "hurt", PATH=tools), "kernel.perf_event_paranoid=2")


class Gpu(FakeGpuTest):
    def test_it_shows_each_kernel_and_commands_that_run_both_sides(self):
        base = self.gpu_test("^reshaped/", project=self.new_project())
        project = self.gpu_test("^reshaped/", "ENVIRONMENT PROBE_LAUNCHES=3 PROBE_BLOCKS=8")
        done = project.run(PERFBAND, "explain", "gpu", "reshaped", "--build", project.build_dir,
                           PERFBAND_BASE=base.build_dir)
        self.assert_passes(done, "GPU work", "probes::device::spin: 1 launch to 3; grid 1 to 8")
        commands = [line for line in done.stdout.splitlines() if line.startswith("  (")]
        self.assertEqual([("nsys" in line, "PROBE_LAUNCHES" in line) for line in commands],
                         [(True, False), (True, True), (False, False), (False, True)])
        stand_in = project.write("tools/nsys", '#!/bin/sh\ntouch "$3"\nshift 3\nexec "$@"\n')
        stand_in.chmod(0o755)
        for command in commands[:2]:
            self.assert_passes(project.run("sh", "-c", command,
                                           PATH=f"{stand_in.parent}:{project.env['PATH']}"))
        self.assertTrue((project.source / "base").exists() and (project.source / "now").exists())
