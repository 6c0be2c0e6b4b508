"""Bundles: built in one place, and tested in another with no sources."""

import json
import os
import shutil
import unittest

from fake_gpu import PROBES
from support import PREFIX, PROFILE, ProjectTest

LIBRARY = "int microseconds() { return %d; }\n"
PROGRAM = r"""
#include <cstdio>
int microseconds();
int main() {
  std::printf("{\"context\": {}, \"benchmarks\": [{\"name\": \"work\", \"run_name\": \"work\","
              "\"run_type\": \"iteration\", \"iterations\": 1, \"real_time\": %d,"
              "\"time_unit\": \"us\"}]}", microseconds());
}
"""
# Runs its arguments as a benchmark, after noting the library search path.
WRAPPER = """#!/bin/sh
for word; do case $word in --benchmark_out=*) output=${word#*=} ;; esac; done
echo "$LD_LIBRARY_PATH" >search-path
"$1" >"$output"
"""


class BundleTest(ProjectTest):
    def install_command(self, prefix, *options):
        return ("cmake", "--install", self.project.build_dir, "--component", "perf-bundle",
                "--prefix", prefix, *options)

    def bundle(self, name="bundle", *options):
        """Installs a bundle, and moves it."""
        self.project.check(*self.install_command("../installed", *options))
        return (self.project.root / "installed").rename(self.project.root / f"{name} [it's moved]")

    def ctest(self, bundle, *options, **env):
        return self.project.run("ctest", "--test-dir", bundle, "-L", "perf", "-V", *options,
                                "--no-tests=error", cwd=self.project.root, PERFBAND_STRICT=1, **env)

    def forget_the_project(self):
        shutil.rmtree(self.project.source)
        shutil.rmtree(self.project.build_dir)

    def scripted_project(self, options="", *cmake_options, generator="Ninja"):
        self.project.cmake_lists(self.project.scripted("gemm", options))
        self.project.script("gemm", {"gemm/64": 100})
        self.project.configure(*cmake_options, generator=generator)

    def test_runs_elsewhere_against_its_snapshot(self):
        self.scripted_project("LABELS smoke")
        self.assert_passes(self.project.update())
        good = self.bundle("good")
        self.project.script("gemm", {"gemm/64": 150})
        slow = self.bundle("slow")
        self.forget_the_project()
        self.assert_passes(self.ctest(good, "-L", "smoke"))
        self.assert_fails(self.ctest(slow), "regressed")
        self.assert_fails(self.ctest(slow, PERFBAND_BASE=good), "regressed")
        self.assert_passes(self.ctest(slow, PERFBAND_BASE=shutil.copytree(slow, f"{slow}2")))
        self.assert_passes(self.project.run(slow / "perfband/bin/perfband", "update", slow,
                                            cwd=self.project.root))
        self.assert_passes(self.ctest(slow))
        for path in (*good.glob("perfband/specs/*"), good / "perfband/manifest.json"):
            self.assertNotIn(str(self.project.root), path.read_text())

    def test_keeps_its_own_libraries_when_the_build_moves_on(self):
        project = self.project
        project.write("main.cpp", PROGRAM)
        project.write("wrapper.sh", WRAPPER).chmod(0o755)
        project.cmake_lists("""
            add_library(work SHARED work.cpp)
            set_target_properties(work PROPERTIES VERSION 1.2 SOVERSION 1)
            foreach(tags enable disable)
              add_executable(${tags} main.cpp)
              target_link_libraries(${tags} work -Wl,--${tags}-new-dtags)
              add_perf_test(NAME ${tags} COMMAND ./wrapper.sh $<TARGET_FILE:${tags}> BUDGET 0)
            endforeach()""", "CXX")
        project.write("work.cpp", LIBRARY % 100)
        project.configure("-DPERFBAND_HARNESS=OFF")
        self.assert_fails(project.run(*self.install_command("../early")), "perfband-programs")
        self.assert_fails(self.ctest(project.root / "early"), "incomplete")
        self.assert_passes(project.update())
        base = self.bundle()
        project.write("work.cpp", LIBRARY % 200)
        project.build()
        done = project.ctest(PERFBAND_BASE=base)
        self.assert_fails(done, "2 tests failed out of 2", "regressed")
        self.forget_the_project()
        self.assert_passes(self.ctest(base, LD_LIBRARY_PATH="/driver"))
        self.assertEqual((base / "perfband/files/build/search-path").read_text(),
                         f"{base}/perfband/files/build:/driver\n")
        self.assertEqual({path.name: path.is_symlink() for path in base.rglob("*.so*")},
                         {"libwork.so.1": True, "libwork.so.1.2": False})

    def test_holds_a_library_once_and_can_leave_it_out(self):
        project = self.project
        toolkit = project.root / "toolkit"
        toolkit.mkdir()
        (project.root / "toolkit-link").symlink_to(toolkit)
        project.write("empty.c", "")
        project.write("main.c", "int main() {}")
        project.check("cc", "-shared", "empty.c", "-o", toolkit / "libblas.so")
        project.check("cc", "-shared", "empty.c", "-o", "libown_blas.so")
        lists = ""
        for name in ("toolkit", "toolkit-link"):
            folders = f"{project.root / name}:{project.source}"
            project.check("cc", "main.c", "-o", name, "-Wl,--no-as-needed", f"-L{toolkit}", "-L.",
                          "-lblas", "-lown_blas", f"-Wl,-rpath,{folders}")
            lists += f"add_perf_test(NAME {name} COMMAND ./{name})\n"
        project.cmake_lists(lists)
        project.configure()
        copies = list(self.bundle().rglob("libblas.so"))
        self.assertEqual(len({copy.stat().st_ino for copy in copies}), 1)
        project.configure("-DPERFBAND_BUNDLE_EXCLUDE=fft;blas")
        self.assertEqual([path.name for path in self.bundle("lean").rglob("*.so")],
                         ["libown_blas.so"])

    def test_never_holds_kept_references(self):
        self.scripted_project('DATA "${PROJECT_BINARY_DIR}"')
        (self.project.build_dir / "perfband/references/gemm").mkdir(parents=True)
        bundle = self.bundle()
        self.assertTrue((bundle / "perfband/files/build/CMakeCache.txt").exists())
        self.assertEqual(list(bundle.rglob("references")), [])

    def test_carries_data_and_moves_the_paths_that_name_it(self):
        project = self.project
        outside = project.root / "source-sibling" / "weights"
        outside.parent.mkdir()
        outside.write_text("outside ")
        project.write("data/deep/.hidden", "hidden ")
        project.write("real", "linked ")
        (project.source / "data/link").symlink_to(project.source / "real")
        project.write("my input", "named ")
        project.write("beside", "beside ")
        project.write("unused", "")
        project.write("check.sh", """#!/bin/sh -e
            cat data/deep/.hidden data/link "${1#--in=}" "$2" "$WEIGHTS" >seen
            printf '<%s>' "$3" "$4" "$5" >>seen
            exec ./scripted.sh gemm.timings "$@"
            """).chmod(0o755)
        project.scripted("gemm")
        project.script("gemm", {"gemm/64": 100})
        project.cmake_lists(f"""add_perf_test(NAME gemm COMMAND ./check.sh
            "--in=${{PROJECT_SOURCE_DIR}}/my input" beside "" "a;[\\"µ" "{outside}2"
            ENVIRONMENT "WEIGHTS={outside}" DATA data "{outside}" scripted.sh gemm.timings
            WORKING_DIRECTORY "${{PROJECT_SOURCE_DIR}}" BUDGET 0)""")
        project.configure()
        self.assert_passes(project.update())
        (project.source / "seen").unlink()
        self.assert_fails(project.run(*self.install_command("data/inside")), "the bundle itself")
        shutil.rmtree(project.source / "data/inside")
        bundle = self.bundle()
        outside.unlink()
        self.assert_fails(project.run(*self.install_command("../other")), "DATA", "weights")
        self.forget_the_project()
        self.assert_passes(self.ctest(bundle))
        source = bundle / "perfband/files/source"
        self.assertEqual((source / "seen").read_text(),
                         f'hidden linked named beside outside <><a;["µ><{outside}2>')
        self.assertFalse((source / "unused").exists())

    def test_takes_one_configuration_of_a_multi_config_build(self):
        self.scripted_project(generator="Ninja Multi-Config")
        self.assert_passes(self.project.update("--config", "RelWithDebInfo"))
        self.assert_fails(self.project.run(*self.install_command("../x", "--config", "No")),
                          "--config")
        bundle = self.bundle("bundle", "--config", "relwithdebinfo")
        self.forget_the_project()
        self.assert_passes(self.ctest(bundle))

    @unittest.skipUnless(PROBES.exists(), "this build has no CUDA toolkit")
    def test_carries_the_binary_of_a_static_test(self):
        binary = shutil.copy(PROBES, self.project.root / "libkernels.so")
        self.project.cmake_lists(f"""add_library(kernels SHARED IMPORTED)
            set_target_properties(kernels PROPERTIES IMPORTED_LOCATION "{binary}")
            add_perf_test(NAME kernels KERNELS_OF kernels)""")
        self.project.configure()
        self.assert_passes(self.project.update())
        bundle = self.bundle()
        self.forget_the_project()
        binary.unlink()
        self.assert_passes(self.ctest(bundle))

    def test_keeps_baseline_folders_apart(self):
        project = self.project
        project.cmake_lists(project.scripted("a") + project.scripted("b", "BASELINE_DIR b/own"))
        for name in "ab":
            project.script(name, {name: 1})
        project.configure()
        self.assert_passes(project.update())
        bundle = self.bundle()
        self.forget_the_project()
        self.assert_passes(self.ctest(bundle))
        tests = json.loads((bundle / "perfband/manifest.json").read_text())["tests"]
        self.assertEqual([test["baseline_origin"] for test in tests], ["baselines", "b/own"])

    @unittest.skipUnless(os.environ.get("PERFBAND_TEST_BUILD_RUNNER"), "it compiles for minutes")
    def test_a_runner_for_another_processor_is_packed_and_not_run(self):
        project = self.project
        prefix = project.root / "cross"
        shutil.copytree(PREFIX, prefix)
        (prefix / "bin/perfband").write_bytes(b"\x7fELF for another processor")
        project.cmake_lists(project.scripted("t"))
        project.script("t", {"a": 10})
        project.configure(f"-DCMAKE_PREFIX_PATH={prefix}")
        bundle = self.bundle()
        runner = bundle / "perfband/bin/perfband"
        self.assertEqual(runner.read_bytes(), b"\x7fELF for another processor")
        shutil.copy(PREFIX / "bin/perfband", runner)
        self.forget_the_project()
        self.assert_says(self.ctest(bundle), "a - 10.00 us")

    def test_replaces_only_an_older_bundle(self):
        project = self.project
        self.scripted_project()
        self.assert_passes(project.update())
        project.check("cmake", "--install", project.build_dir, "--prefix", "../ordinary")
        self.assertFalse((project.root / "ordinary").exists())
        project.write("perfband/precious", "")
        for prefix in (project.source, project.build_dir):
            self.assert_fails(project.run(*self.install_command(prefix)), "name a new folder")
        self.assertTrue((project.source / "perfband/precious").exists())
        bundle = self.bundle()
        self.assert_passes(self.ctest(bundle))
        project.baseline_path("gemm").unlink()
        project.check(*self.install_command(bundle))
        self.assertFalse((bundle / f"perfband/baselines/{PROFILE}/gemm.json").exists())
        self.assertFalse((bundle / "perfband/results").exists())

    def test_the_launcher_wraps_each_test_and_a_bundle_can_change_it(self):
        launcher = self.project.write("launch", '#!/bin/sh\necho "queue <$1>"\nshift\nexec "$@"\n')
        launcher.chmod(0o755)
        self.scripted_project("", f"-DPERFBAND_LAUNCHER=\"{launcher}\" 'a b'")
        self.assert_passes(self.project.update())
        self.assert_passes(self.project.ctest(), "queue <a b>")
        bundle = self.bundle()
        self.assert_passes(self.ctest(bundle), "queue <a b>")
        self.assert_passes(self.ctest(bundle, PERFBAND_LAUNCHER=f"{launcher};c"), "queue <c>")
        self.assertNotIn("queue <", self.ctest(bundle, PERFBAND_LAUNCHER="").stdout)
