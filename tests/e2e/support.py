"""A user's project in a scratch folder, built against the installed perfband."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERFBAND_TEST_BUILD", SOURCE / "build")).resolve()
PREFIX = BUILD / "tests" / "prefix"
PERFBAND = PREFIX / "bin" / "perfband"
SHARED = Path(os.environ.get("PERFBAND_TEST_SHARED", SOURCE.parent / "shared"))
SCRIPTED = Path(__file__).with_name("scripted.sh")
PROFILE = "test-host"


def google_json(cases):
    """Google Benchmark output. Each case is microseconds, or a dict of row fields."""
    rows = []
    for name, fields in cases.items():
        fields = fields if isinstance(fields, dict) else {"real_time": fields}
        rows.append({"name": name, "run_name": name, "run_type": "iteration", "iterations": 1,
                     "real_time": 0, "time_unit": "us", **fields})
    return json.dumps({"context": {}, "benchmarks": rows}, indent=1)


class Project:
    """Commands return a CompletedProcess whose `stdout` holds standard error too."""

    def __init__(self, root):
        self.root = Path(root)
        self.source = self.root / "source"
        self.build_dir = self.root / "build"
        self.source.mkdir(parents=True)
        self.generator = "Ninja"
        self.restrict = None  # Runs in each command's process, before the command.
        self.env = {key: value for key, value in os.environ.items()
                    if not key.startswith(("PERFBAND_", "CTEST_", "GITHUB_", "GIT_",
                                           "PERF_", "CI_"))}
        self.env.update(PERFBAND_HOST_PROFILE=PROFILE, PERFBAND_LOCK_DIR=str(self.root),
                        GIT_AUTHOR_NAME="test", GIT_AUTHOR_EMAIL="test@example.invalid",
                        GIT_COMMITTER_NAME="test", GIT_COMMITTER_EMAIL="test@example.invalid")
        if shutil.which("ccache"):
            self.env.update(CMAKE_CXX_COMPILER_LAUNCHER="ccache", CCACHE_BASEDIR=str(self.root),
                            CMAKE_CUDA_COMPILER_LAUNCHER="ccache", CCACHE_NOHASHDIR="1")

    def write(self, name, text):
        path = self.source / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def cmake_lists(self, body, languages="NONE", bring_in="find_package(perfband REQUIRED)"):
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\n"
                   f"project(consumer LANGUAGES {languages})\n"
                   f"{bring_in}\nenable_testing()\n{body}\n")

    def scripted(self, name, options=""):
        """The add_perf_test call for a program that prints what script(name, ...) last set."""
        shutil.copy(SCRIPTED, self.source)
        return (f'add_perf_test(NAME {name} COMMAND "${{PROJECT_SOURCE_DIR}}/scripted.sh" '
                f'"${{PROJECT_SOURCE_DIR}}/{name}.timings" BUDGET 0 {options})\n')

    def script(self, name, *runs):
        """One {case: microseconds} for each coming process; the last one repeats."""
        self.write(f"{name}.timings", google_json(runs[-1]))
        for old in self.source.glob(f"{name}.timings.*"):
            old.unlink()
        for index, cases in enumerate(runs[:-1]):
            self.write(f"{name}.timings.{index:04}", google_json(cases))

    def run(self, *command, cwd=None, **env):
        return subprocess.run([str(word) for word in command], cwd=cwd or self.source,
                              env={**self.env, **{key: str(value) for key, value in env.items()}},
                              preexec_fn=self.restrict, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                              errors="replace", check=False)

    def check(self, *command, **env):
        done = self.run(*command, **env)
        if done.returncode != 0:
            raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stdout}")
        return done

    def configure_command(self, *options, generator=None):
        generator = generator or self.generator
        return ("cmake", "-S", self.source, "-B", self.build_dir, "-G", generator,
                f"-DCMAKE_PREFIX_PATH={PREFIX}", "-DCMAKE_BUILD_TYPE=Release", *options)

    def configure(self, *options, generator=None):
        return self.check(*self.configure_command(*options, generator=generator))

    def build(self, *options):
        return self.check("cmake", "--build", self.build_dir, *options)

    def update(self, *options, **env):
        return self.run("cmake", "--build", self.build_dir, "--target", "update-baselines",
                        *options, **env)

    def ctest(self, *options, **env):
        return self.run("ctest", "--test-dir", self.build_dir, "-L", "perf", "-V", *options, **env)

    def perfband(self, *arguments, **env):
        return self.run(PERFBAND, *arguments, **env)

    def baseline_path(self, test, profile=PROFILE):
        return self.source / "baselines" / profile / f"{test}.json"

    def baseline(self, test, profile=PROFILE):
        return json.loads(self.baseline_path(test, profile).read_text())

    def result(self, test):
        return json.loads((self.build_dir / "perfband" / "results" / f"{test}.json").read_text())

    def verdicts(self, test):
        return {case["name"]: case["verdict"] for case in self.result(test)["cases"]}


class ProjectTest(unittest.TestCase):
    """Gives each test an empty `self.project`."""

    def setUp(self):
        self.project = self.new_project()

    def new_project(self, prefix="perfband test ", parent=None):
        folder = tempfile.TemporaryDirectory(prefix=prefix, dir=parent)
        self.addCleanup(folder.cleanup)
        return Project(folder.name)

    def assert_passes(self, done, *texts):
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assert_says(done, *texts)

    def assert_fails(self, done, *texts):
        self.assertNotEqual(done.returncode, 0, done.stdout)
        self.assert_says(done, *texts)

    def assert_says(self, done, *texts):
        # CMake wraps its messages, and tables pad their cells.
        output = " ".join(done.stdout.split())
        for text in texts:
            self.assertTrue(text in output, f"{text!r} is not in:\n{done.stdout}")
