"""Benchmarks that misbehave, baselines that are broken, and writes that cannot finish."""

import fcntl
import signal
import subprocess
import time
from pathlib import Path

from support import PERFBAND, ProjectTest


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[1].split()[0] != "Z"
    except OSError:
        return False


class BadBenchmarks(ProjectTest):
    def start(self, script, options=""):
        project = self.project
        project.script("good", {"a": 1})
        project.write("bench.sh", script)
        project.cmake_lists("add_perf_test(NAME t COMMAND sh bench.sh BUDGET 0 ADVISORY "
                            f'WORKING_DIRECTORY "${{PROJECT_SOURCE_DIR}}" {options})')
        project.configure()

    def assert_error(self, *texts):
        done = self.project.perfband("run", self.project.build_dir, "t")
        self.assertEqual(done.returncode, 1, done.stdout)
        self.assertTrue(done.stdout.startswith("error: t"), done.stdout)
        self.assertLess(len(done.stdout), 5000)
        self.assert_says(done, *texts)
        self.assertEqual(self.project.result("t")["verdict"], "error")

    def pids(self):
        return (self.project.source / "pids").read_text().split()

    def assert_no_survivor(self):
        self.assertTrue(self.pids())
        self.assertEqual([pid for pid in self.pids() if is_running(pid)], [])

    def test_a_crash_after_good_output(self):
        self.start("cat good.timings; echo last words >&2; kill -SEGV $$")
        self.assert_error("signal 11", "last words")
        self.assert_fails(self.project.update(), "not recorded")
        self.assertFalse((self.project.source / "baselines").exists())

    def test_a_failing_exit_status(self):
        self.start("cat good.timings; exit 77")
        self.assert_error("exited with status 77")

    def test_a_hang(self):
        self.start("trap '' TERM; setsid sleep 300 & echo $$ $! >pids; sleep 300", "TIMEOUT 2")
        self.assert_error("TIMEOUT")
        self.assert_no_survivor()

    def test_children_left_behind_even_in_another_session(self):
        self.start("sleep 300 & echo $! >pids; (setsid sleep 300 & echo $! >>pids)\n"
                   "cat good.timings")
        self.assert_error("left processes running", "sleep")
        self.assert_no_survivor()

    def test_a_flood(self):
        self.start("echo $$ >pids; exec yes")
        self.assert_error("flooded its output")
        self.assert_no_survivor()

    def test_nothing_measured(self):
        for script in ("true", """echo '{"benchmarks": []}'""",
                       """echo '{"benchmarks": [{"name": "a", "skipped": true}]}'"""):
            self.start(script)
            self.assert_error("measured nothing")

    def test_unfinished_output(self):
        self.start("head -c 90 good.timings")
        self.assert_error("unfinished")

    def test_a_program_that_does_not_exist(self):
        self.project.cmake_lists("add_perf_test(NAME t COMMAND no-such-program)")
        self.project.configure()
        self.assert_error("no-such-program: No such file")

    def test_an_interrupted_run_leaves_no_process_and_no_result(self):
        self.start("cat good.timings")
        project = self.project
        project.ctest()
        project.write("bench.sh", "setsid sleep 300 & echo $$ $! >p; mv p pids; sleep 300")
        with subprocess.Popen([PERFBAND, "run", project.build_dir, "t"], env=project.env) as runner:
            while not (project.source / "pids").exists() and runner.poll() is None:
                time.sleep(0.01)
            runner.terminate()
            self.assertEqual(runner.wait(), -signal.SIGTERM)
        self.assert_no_survivor()
        self.assertRaises(FileNotFoundError, project.result, "t")

    def test_tests_of_two_ctest_processes_never_overlap(self):
        self.start("mkdir busy || exit 9; sleep 0.05; rmdir busy; cat good.timings")
        command = [PERFBAND, "run", self.project.build_dir, "t"]
        runs = [subprocess.Popen(command, env=self.project.env, stdout=subprocess.DEVNULL)
                for _ in range(3)]
        self.assertEqual([run.wait() for run in runs], [77] * 3)

    def test_a_waiting_update_says_so(self):
        self.start("cat good.timings")
        project = self.project
        with open(project.root / "perfband-machine.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            with subprocess.Popen([PERFBAND, "update", project.build_dir], env=project.env,
                                  stdout=subprocess.PIPE, text=True) as update:
                self.assertTrue(any("waiting for another" in line for line in update.stdout))
                fcntl.flock(lock, fcntl.LOCK_UN)
                self.assertIn("1 file written", update.stdout.read())


class BadFiles(ProjectTest):
    def setUp(self):
        super().setUp()
        project = self.project
        project.cmake_lists(project.scripted("t"))
        project.script("t", {"a": 1})
        project.configure()
        self.assert_passes(project.update())
        self.path = project.baseline_path("t")

    def test_conflict_markers_are_refused_and_kept(self):
        broken = self.path.read_text().replace('    "a"', '<<<<<<< HEAD\n    "a"')
        self.path.write_text(broken)
        done = self.project.perfband("run", self.project.build_dir, "t")
        self.assertEqual(done.returncode, 2)
        self.assert_says(done, f"{self.path}:6: holds merge-conflict markers")
        self.assert_fails(self.project.update(PERFBAND_FORCE=1), "t.json:6")
        self.assertEqual(self.path.read_text(), broken)

    def test_a_write_that_is_cut_short_leaves_the_old_file(self):
        project = self.project
        big = self.path.read_text().replace('"cases"', f'"padding": "{"x" * 200_000}", "cases"')
        self.path.write_text(big)
        project.script("t", {"a": 2})
        # Past the size limit a write fails, as on a full disk, or else the signal kills the writer.
        for handling, message in (("trap '' XFSZ;", "cannot be written"), ("", "[1/1] t")):
            self.assert_fails(project.run("bash", "-c", f'{handling} ulimit -c 0 -f 100; exec "$@"',
                                          "-", PERFBAND, "update", project.build_dir), message)
            self.assertEqual(self.path.read_text(), big)
            self.assertEqual(list(self.path.parent.glob("*.json")), [self.path])

    def test_names_cannot_reach_outside_the_baseline_folder(self):
        project = self.project
        self.assert_fails(project.update(PERFBAND_HOST_PROFILE="../x"), "cannot name a profile")
        self.assert_fails(project.perfband("run", project.build_dir, "../t"), "cannot name a test")

    def test_a_misspelt_test_leaves_no_result(self):
        project = self.project
        self.assert_fails(project.perfband("run", project.build_dir, "typo"), "no perf test 'typo'")
        self.assertRaises(FileNotFoundError, project.result, "typo")
