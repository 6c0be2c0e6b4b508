"""Updates that overlap, come late, are killed or cannot write."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

from support import PERFBAND, PROFILE, ProjectTest

# Stops once at a gate that the test has closed, says so, and goes on when it is opened.
GATE = """
if mv "$1.closed" "$1.held" 2>&-; then
  setsid sleep 300 <&- >&- 2>&- &
  echo $PPID $$ $! >"$1.tmp"; mv "$1.tmp" "$1.pids"
  while [ -e "$1.held" ]; do sleep 0.01; done
  kill $!; wait
fi
[ -z "$2" ] || cat "$2"
"""
FIXTURES = """
add_test(NAME setup COMMAND sh gate.sh setup WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(setup PROPERTIES FIXTURES_SETUP server)
add_test(NAME cleanup COMMAND sh gate.sh cleanup WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(cleanup PROPERTIES FIXTURES_CLEANUP server)
set_tests_properties(t PROPERTIES FIXTURES_REQUIRED server)
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


class UpdateTest(ProjectTest):
    def start(self, more="", *options, tests=("t",)):
        project = self.project
        project.write("gate.sh", GATE)
        project.cmake_lists("".join(
            f"add_perf_test(NAME {name} FORMAT custom BUDGET 0 COMMAND sh gate.sh {name} sizes.json"
            " WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})\n" for name in tests) + more)
        self.sizes(a=100, b=100)
        project.configure(*options)
        self.scratch = project.root / "scratch"
        self.scratch.mkdir()
        project.env["TMPDIR"] = str(self.scratch)
        project.env["PERFBAND_BASE"] = "none"  # A kept reference would have its own gates.
        self.baselines = project.source / "baselines"
        return project

    def sizes(self, **cases):
        self.project.write("sizes.json", json.dumps(
            [{"name": name, "unit": "bytes", "value": value} for name, value in cases.items()]))

    def recorded(self, test="t", profile=PROFILE):
        return {name: int(case["median"].split()[0])
                for name, case in self.project.baseline(test, profile)["cases"].items()}

    def update(self, **env):
        return self.project.perfband("update", self.project.build_dir, **env)

    def spawn(self, *arguments, **env):
        process = subprocess.Popen([PERFBAND, *arguments], env={**self.project.env, **env},
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                                   start_new_session=True,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def update_held_at(self, gate, **env):
        """Returns the update, and the processes that it has running at the gate."""
        self.project.write(f"{gate}.closed", "")
        pids = self.project.source / f"{gate}.pids"
        pids.unlink(missing_ok=True)
        update = self.spawn("update", self.project.build_dir, **env)
        while not pids.exists():
            self.assertIsNone(update.poll())
            time.sleep(0.01)
        return update, pids.read_text().split()

    def release(self, gate):
        (self.project.source / f"{gate}.held").unlink()

    def shard(self, name, **env):
        self.project.perfband("run", self.project.build_dir, "t", **env)
        folder = self.project.root / "shards" / name
        shutil.copytree(self.project.build_dir / "perfband", folder / "perfband")
        return folder

    def files(self):
        return sorted(str(path.relative_to(self.baselines)) for path in self.baselines.rglob("*"))


class Overlaps(UpdateTest):
    def test_a_second_update_waits_and_both_record_their_own_cases(self):
        project = self.start(FIXTURES)
        self.assert_passes(self.update())
        self.sizes(a=200, b=300)
        first, _ = self.update_held_at("cleanup", PERFBAND_CASES="a")
        second = self.spawn("update", project.build_dir, PERFBAND_CASES="b")
        self.assertRegex(second.stdout.readline(), r"held by process \d+ .*perfband update")
        self.release("cleanup")
        self.assertEqual([first.wait(), second.wait()], [0, 0])
        self.assertEqual(self.recorded(), {"a": 200, "b": 300})

    def test_the_result_of_another_run_is_not_recorded(self):
        launcher = self.project.write("launch", '#!/bin/sh\n"$@"; PERFBAND_RUN_ID= "$@"\n')
        launcher.chmod(0o755)
        self.start("", f"-DPERFBAND_LAUNCHER={launcher}")
        self.assert_fails(self.update(), "is not this update's")
        self.assertFalse(self.baselines.exists())

    def test_what_changes_during_an_update_is_kept(self):
        project = self.start()
        self.assert_passes(self.update())
        self.sizes(a=200, c=5)
        update, _ = self.update_held_at("t")
        path = project.baseline_path("t")
        path.write_text(path.read_text().replace('"100 ', '"70 '))
        self.release("t")
        self.assertIn("b: the baseline has changed since this run", update.stdout.read())
        self.assertEqual(update.wait(), 1)
        self.assertEqual(self.recorded(), {"a": 70, "b": 70, "c": 5})

    def test_a_waiting_test_names_the_holder(self):
        project = self.start()
        with open(project.root / "perfband-machine.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            run = self.spawn("run", project.build_dir, "t")
            self.assertRegex(run.stdout.readline(), f"held by process {os.getpid()} of .*python")
        self.assertEqual(run.wait(), 77)

    def test_an_old_run_deletes_no_newer_case_and_revives_no_file(self):
        project = self.start()
        self.assert_passes(self.update())
        self.sizes(a=200)
        old = self.shard("old")
        self.sizes(a=100, b=500)
        self.assert_passes(self.update())
        self.assert_fails(project.perfband("accept", old), "b: the baseline has changed")
        self.assertEqual(self.recorded(), {"a": 200, "b": 500})
        self.assert_passes(project.perfband("rename", "t", "u"))
        self.assert_fails(project.perfband("accept", old), "deleted or renamed")
        self.assertEqual(self.files(), [PROFILE, f"{PROFILE}/u.json"])

    def test_a_run_that_drops_a_case_is_accepted_in_steps(self):
        project = self.start()
        self.assert_passes(self.update())
        self.sizes(a=200, c=100)
        shard = self.shard("renamed")
        self.assert_passes(project.perfband("accept", shard, "--only", "new"))
        path = project.baseline_path("t")
        path.write_text(path.read_text().replace('"a": {', '"a": {"tolerance": "6%", '))
        self.assert_passes(project.perfband("accept", shard), "b: removed")
        self.assertEqual(self.recorded(), {"a": 200, "c": 100})
        self.assert_passes(project.perfband("accept", shard), "No baseline changed")

    def test_shards_of_one_test_are_all_accepted(self):
        project = self.start()
        self.assert_passes(self.update())
        self.sizes(a=200, b=50)
        shards = [self.shard(case, PERFBAND_CASES=case) for case in "ab"]
        self.assert_passes(project.perfband("accept", *shards), "Changed 1 baseline file")
        self.assertEqual(self.recorded(), {"a": 200, "b": 50})


class OneCTestRun(UpdateTest):
    def test_only_the_chosen_tests_run_and_each_is_reported(self):
        long_names = [f"{index:0200}" for index in range(45)]  # More than one pattern holds.
        self.start(FIXTURES + """
            set_tests_properties(off PROPERTIES DISABLED ON)
            add_test(NAME theirs COMMAND touch ${PROJECT_SOURCE_DIR}/ran)
            set_tests_properties(theirs PROPERTIES LABELS perf)""",
                   tests=("t", "a.b+", "aXb", "off", *long_names))
        done = self.update(PERFBAND_TESTS="^[^X]*$")
        self.assert_fails(done, "[48/48]", "left no result for off", "47 files written")
        self.assertEqual(self.recorded(long_names[-1]), {"a": 100, "b": 100})
        self.assertRaises(FileNotFoundError, self.project.result, "aXb")
        self.assertFalse((self.project.source / "ran").exists())

    def test_a_failed_fixture_is_named(self):
        self.start(FIXTURES.replace("sh gate.sh setup", "false"))
        self.assert_fails(self.update(), "Failed test dependencies: setup")


class Kills(UpdateTest):
    def test_a_killed_update_leaves_nothing_behind(self):
        # timeout starts a process group of its own.
        self.start(FIXTURES, "-DPERFBAND_LAUNCHER=timeout 300")
        for gate in ("setup", "t"):
            for kill, number in ((os.kill, signal.SIGINT), (os.kill, signal.SIGTERM),
                                 (os.kill, signal.SIGKILL), (os.killpg, signal.SIGKILL)):
                with self.subTest(gate=gate, kill=kill.__name__, signal=number):
                    update, pids = self.update_held_at(gate)
                    kill(update.pid, number)
                    update.stdout.read()
                    self.assertEqual(update.wait(), -number)
                    self.assertEqual(list(filter(is_running, pids)), [])
                    self.assertEqual(list(self.scratch.iterdir()), [])
                    self.assertFalse(self.baselines.exists())
        self.assertNotIn("waiting", self.update().stdout)

    def test_what_was_measured_before_a_kill_is_recorded(self):
        self.start(tests=("t", "u"))
        update, _ = self.update_held_at("u")
        self.assertTrue(any("[2/2] u" in line for line in update.stdout))
        update.kill()
        update.stdout.read()
        self.assertEqual(self.files(), [PROFILE, f"{PROFILE}/t.json"])


class Writes(UpdateTest):
    def test_a_failed_write_leaves_no_profile(self):
        project = self.start()
        shard = self.shard("new", PERFBAND_RECORD=1)
        done = project.run("sh", "-c", 'ulimit -f 0; exec "$@"', "-", PERFBAND, "accept", shard)
        self.assert_fails(done, "t.json: cannot be written, so nothing was changed")
        self.assertFalse(self.baselines.exists())

    def test_drafts_of_a_crash_are_removed(self):
        project = self.start()
        for draft in (f"{PROFILE}/.perfband-7.tmp", "lone/.perfband-7-0.tmp",
                      ".perfband-7-1.tmp/t.json", "kept/.gitkeep"):
            project.write(f"baselines/{draft}", "")
        self.assert_passes(self.update())
        self.assertEqual(self.files(), ["kept", "kept/.gitkeep", PROFILE, f"{PROFILE}/t.json"])

    def test_links_stay_links(self):
        project = self.start()
        self.assert_passes(self.update())
        (self.baselines / "alias").symlink_to(PROFILE)
        (self.baselines / "twin").mkdir()
        (self.baselines / "twin/t.json").symlink_to(f"../{PROFILE}/t.json")
        self.sizes(a=200, b=100)
        self.assert_passes(self.update(PERFBAND_HOST_PROFILE="twin"))
        self.assert_passes(project.perfband("rename", "t", "b", "c"))
        self.assert_passes(project.perfband("rename", "t", "u"))
        self.assertEqual(os.readlink(self.baselines / "twin/u.json"), f"../{PROFILE}/u.json")
        self.assertEqual(self.recorded("u", "alias"), {"a": 200, "c": 100})
        self.assertEqual(self.files(), ["alias", PROFILE, f"{PROFILE}/u.json", "twin",
                                        "twin/u.json"])
