"""Real pytest-benchmark and Catch2 programs on scripted clocks, and Triton's CSV."""

import shutil
import sys
from pathlib import Path

from review_support import ReviewTest
from support import PERFBAND, SOURCE

TIMED_PACKAGE = """
now = 0.0

def clock():
    return now

def commonest(text):
    global now
    now += {seconds}
    return "{answer}"
"""


class PythonExample(ReviewTest):
    def setUp(self):
        super().setUp()
        # A distribution's package serves only the distribution's own Python.
        for self.python in filter(shutil.which, ("/usr/bin/python3", sys.executable)):
            if self.project.run(self.python, "-c", "import pytest_benchmark").returncode == 0:
                break
        else:
            self.skipTest("needs pytest-benchmark")
        shutil.copytree(SOURCE / "examples/python", self.project.source, dirs_exist_ok=True)
        lists = self.project.source / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("DATA", "BUDGET 0 DATA"))
        self.project.env["PYTEST_ADDOPTS"] = "--benchmark-timer=wordcount.clock"
        self.write_package(0.001)
        # Inside the work tree, where the git that pytest-benchmark starts finds the change.
        self.project.build_dir = self.project.source / "build"
        self.project.configure(f"-DPython3_EXECUTABLE={self.python}")

    def write_package(self, seconds, answer="w0"):
        self.project.write("src/wordcount/__init__.py",
                           TIMED_PACKAGE.format(seconds=seconds, answer=answer))

    def test_it_runs_from_a_bundle(self):
        project = self.project
        self.assert_passes(project.update())
        bundle = project.root / "bundle"
        project.check("cmake", "--install", project.build_dir, "--component", "perf-bundle",
                      "--prefix", bundle)
        shutil.rmtree(project.source / "benchmarks")
        self.assert_passes(project.run("ctest", "--test-dir", bundle, "-V", PERFBAND_STRICT=1),
                           "pass: wordcount")

    def test_records_and_each_side_imports_its_own_package(self):
        project = self.project
        self.assert_passes(project.update())
        self.assertEqual(project.baseline("wordcount")["cases"]["test_commonest[1000]"]["median"],
                         "1.000 ms")
        # With no baselines, only the base can tell that the change is slower.
        shutil.rmtree(project.source / "baselines")
        project.write(".gitignore", "build\n__pycache__\n")
        self.git("init", "-q", "-b", "main")
        self.commit("Start")
        self.write_package(0.0015)
        project.env["PYTHONUSERBASE"] = str(project.root / "user")
        site = Path(project.run(self.python, "-m", "site", "--user-site").stdout.strip())
        site.mkdir(parents=True)
        (site / "editable.pth").write_text(f"{project.source}/src\n")
        done = project.perfband("against", "main")
        self.assert_fails(done, "regressed", "+50.0%")

    def test_a_failed_test_is_an_error(self):
        self.write_package(0.0001, answer="wrong")
        self.assert_fails(self.project.update(), "2 failed")
        self.assertFalse(self.project.baseline_path("wordcount").exists())


class Catch2(ReviewTest):
    def test_the_whole_loop(self):
        project = self.project
        shutil.copy(Path(__file__).with_name("catch2_benchmark.cpp"), project.source)
        project.cmake_lists("""
            find_package(Catch2 QUIET)
            if(NOT Catch2_FOUND)
              message(FATAL_ERROR "no Catch2")
            endif()
            add_executable(bench catch2_benchmark.cpp)
            target_compile_features(bench PRIVATE cxx_std_17)
            target_compile_options(bench PRIVATE -O0)
            target_link_libraries(bench PRIVATE
              $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
            add_perf_test(NAME sort TARGET bench FORMAT catch2 BUDGET 0
                          ARGS --benchmark-samples 3 --benchmark-resamples 10)
            """, languages="CXX")
        if "no Catch2" in project.run(*project.configure_command("-DPERFBAND_HARNESS=OFF")).stdout:
            self.skipTest("needs Catch2")
        self.assert_passes(project.update())
        self.assertEqual(project.baseline("sort")["cases"], {
            "sort/a & b/small": {"median": "100.0 ms"}, "sort/large/all": {"median": "400.0 ms"}})
        self.assert_passes(project.ctest(PERFBAND_STRICT=1))
        self.assert_fails(project.ctest(FAULT="throw"), "it threw: no <input>")
        self.assert_fails(project.ctest(FAULT="unit"), 'setting("FAULT") != "unit"')
        # A kept reference would inherit the variable, and slow down too.
        project.env["PERFBAND_BASE"] = "none"
        self.assert_fails(project.ctest(EXTRA_MS=20), "regressed", "+20.0%")
        self.assert_passes(project.perfband("accept", project.build_dir))
        self.assert_passes(project.ctest(EXTRA_MS=20))


class Triton(ReviewTest):
    def save(self, triton):
        self.project.write("plots/matmul.csv", f"M,N,cuBLAS,Triton\n64.0,8.0,100.0,{triton}\n")

    def test_a_folder_of_plots_against_the_library(self):
        project = self.project
        project.cmake_lists(
            "add_perf_test(NAME matmul FORMAT triton CSV_UNIT TFLOPS:higher CSV_INPUTS M N\n"
            '  RELATIVE_TO cuBLAS BUDGET 0\n'
            '  COMMAND cp -t {output} "${PROJECT_SOURCE_DIR}/plots/matmul.csv")')
        self.save(90)
        project.configure()
        self.assert_passes(project.update())
        self.assertEqual(project.baseline("matmul")["cases"],
                         {"Triton/matmul/M=64 N=8": {"ratio": 0.9, "better": "higher"}})
        self.save(110)
        self.assert_passes(project.ctest(), "improved")
        self.save(70)
        self.assert_fails(project.ctest(), "regressed")

    def test_a_ratio_of_custom_rates_follows_the_tests_direction(self):
        rates = ('[{{"name": "theirs", "unit": "GB/s", "value": 100}},'
                 ' {{"name": "ours", "unit": "GB/s", "value": {}}}]').format
        self.project.cmake_lists(
            "add_perf_test(NAME copy FORMAT custom HIGHER_IS_BETTER RELATIVE_TO theirs BUDGET 0\n"
            '  COMMAND cat "${PROJECT_SOURCE_DIR}/rates.json")')
        self.project.write("rates.json", rates(90))
        self.project.configure()
        self.assert_passes(self.project.update())
        self.project.write("rates.json", rates(45))
        self.assert_fails(self.project.ctest(), "regressed")

    def test_show_and_compare_read_pipes(self):
        self.save(90)
        options = "--csv-unit TFLOPS:higher --csv-inputs M,N"

        def shell(command):
            return self.project.run("bash", "-c", command, PERFBAND)

        self.assert_passes(shell(f'cat plots/* | "$0" show - {options}'),
                           "standard input: 2 cases (triton)", "Triton/M=64 N=8 90 TFLOPS")
        self.assert_fails(shell(f'"$0" compare <(cat plots/*) <(sed s/90/45/ plots/*) {options}'),
                          "regressed", "-50.0%")
        self.assert_fails(shell('"$0" compare - -'), "only one")
        self.assert_fails(shell('"$0" show /dev/zero'), "limit of 256 MiB")
