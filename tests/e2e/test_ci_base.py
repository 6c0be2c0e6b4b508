"""Runs of `perfband ci` with no baselines: which commit is the base, and what can be accepted."""

import json

from ci_support import CLOUD, TIMINGS, RepositoryTest, Run

UNCOMPARED = "ran with nothing to be compared with"


class NoBaselinesTest(RepositoryTest):
    def setUp(self):
        super().setUp()
        self.git("rm", "-qr", "baselines")
        self.git("commit", "-q", "--amend", "-m", "Start", GIT_COMMITTER_DATE="2001-01-01T00:00Z")
        self.first = self.git("rev-parse", "HEAD")
        self.lists = (self.project.source / "CMakeLists.txt").read_text()

    def check(self, status, *texts, runners=(CLOUD,), **inputs):
        self.commit()
        self.run_ = Run(self.project, runners=runners, **inputs).measure_all()
        self.assert_ends(self.run_, status, *texts)

    def accept(self):
        """Applies the patch, and opens the last commit again. Returns the new file."""
        self.git("apply", self.run_.report / "baselines.patch")
        [name] = self.git("ls-files", "--others", "--exclude-standard").splitlines()
        self.reopen()
        return self.project.source / name

    def reopen(self):
        self.git("reset", "-q", "--soft", "HEAD^")

    def slow(self, microseconds):
        self.project.script("gemm", {**TIMINGS["gemm"], "gemm/64": microseconds})


class BaseTest(NoBaselinesTest):
    def test_a_change_that_spoils_every_base_is_red_until_that_is_accepted(self):
        self.slow(130)
        spoil = "[[ $PWD != */source-base ]] || echo 'message(FATAL_ERROR no)' >CMakeLists.txt"
        self.check(1, "2 skipped", "no commit near the base serves", setup=spoil)
        self.git("apply", self.run_.report / "baselines.patch")
        self.reopen()
        self.git("add", "-A")
        self.git("mv", "baselines", "unowned")
        self.check(1, "2 skipped", setup=spoil)
        self.reopen()
        self.git("mv", "unowned", "baselines")
        self.check(0, f"2 tests {UNCOMPARED}", "accepted with no comparison.*gemm/64", setup=spoil)
        self.check(1, "2 skipped", setup=spoil)

    def test_adoption_excuses_no_other_skip_and_no_failure(self):
        self.project.cmake_lists("")
        self.git("commit", "-qa", "--amend", "-m", "No tests")
        self.project.write("CMakeLists.txt", self.lists + self.project.scripted("card", "GPU"))
        self.check(1, "skipped.*card", f"2 tests {UNCOMPARED}")
        self.reopen()
        self.project.write("CMakeLists.txt", self.lists)
        self.project.write("scan.timings", "damaged")
        self.check(1, "error.*scan")
        self.reopen()
        self.project.script("scan", TIMINGS["scan"])
        self.check(0, f"2 tests {UNCOMPARED}")
        self.reopen()
        self.check(1, runners=[{**CLOUD, "profiles": "any"}])

    def test_a_long_break_costs_few_builds(self):
        self.project.write("CMakeLists.txt", self.lists + "message(FATAL_ERROR broken)\n")
        for _ in range(20):
            self.commit()
        self.project.write("CMakeLists.txt", self.lists)
        self.check(0, "3 pass", f"earlier commit.*{self.first[:10]}")
        self.assertEqual(self.run_.log.count("building the base"), 11)

    def test_a_scheduled_run_starts_from_adoption_and_builds_nothing_between(self):
        self.project.cmake_lists("")
        self.git("commit", "-qa", "--amend", "-m", "Old", GIT_COMMITTER_DATE="2001-01-01T00:00Z")
        for _ in range(12):
            self.commit()
        self.project.write("CMakeLists.txt", self.lists)
        adoption = self.commit()
        self.slow_down(104)
        self.slow_down(108)
        run = Run(self.project, "schedule", {"schedule": "1 1 * * 0"}, [CLOUD]).measure_all()
        self.assert_ends(run, 1, "regressed.*gemm/64", f"The base is {adoption[:10]}")
        self.assertEqual(run.log.count("building the base"), 2)

    def test_each_side_is_set_up_in_its_own_checkout(self):
        self.git("rm", "-q", "--cached", "gemm.timings")
        self.git("mv", "scan.timings", "source.txt")
        self.project.write(".gitignore", "*.timings\n")
        self.commit()
        self.project.write("source.txt", (self.project.source / "source.txt").read_text()
                           .replace('"real_time": 10', '"real_time": 20'))
        setup = "cp source.txt gemm.timings; cp source.txt scan.timings"
        self.check(1, "2 regressed", setup=setup)
        self.check(0, "2 pass", "setup command failed there", "1 change loosens",
                   setup=f"{setup}; mkdir '{self.project.root}/once'")

    def test_an_unused_submodule_costs_nothing(self):
        self.project.write(".gitmodules", '[submodule "a"]\npath = a\nurl = ./absent\n')
        (self.project.source / "a").mkdir()
        self.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},a")
        self.commit()
        self.check(0, "3 pass")
        self.assertNotIn("submodule", self.run_.gate()[1])
        self.check(0, "without the submodule a", "incomplete base",
                   setup="[[ $PWD == */source-base ]] || touch a/copied")
        (self.project.source / "a/copied").unlink()
        self.git("rm", "-q", "a")
        self.check(0, "3 pass", "without the submodule a", "incomplete base")

    def test_a_runner_is_set_up_before_it_measures(self):
        tool = self.project.root / "tool"
        self.project.write("scripted.sh", f"#!/bin/sh -e\nls '{tool}' >&2\n" +
                           (self.project.source / "scripted.sh").read_text())
        self.commit()
        self.check(1, "No such file", "add that to DATA")
        self.check(1, "runner's setup command failed with status 3",
                   runners=[{**CLOUD, "setup": "exit 3"}])
        image = {"image": "python:3", "options": "--gpus all"}
        self.check(0, "3 pass", runners=[{**CLOUD, "setup": f"touch '{tool}'", "container": image}])
        jobs = json.loads((self.project.root / "output").read_text().split("jobs=")[1])
        self.assertEqual(jobs[0]["container"], image)

    def test_a_case_that_gives_up_in_a_bundle_points_to_data(self):
        failing = {"error_occurred": True, "error_message": "no file"}
        self.project.script("scan", {"scan/1": failing})
        self.check(1, "no file.*add that to DATA")

    def test_the_first_test_of_a_kind_may_be_added(self):
        row = json.dumps([{"name": "a", "unit": "ms", "value": 1, "device": "Radeon"}])
        self.project.write("CMakeLists.txt", self.lists + "add_perf_test(NAME card OWN_DEVICE "
                           f"FORMAT custom BUDGET 0 COMMAND echo [=[{row}]=])")
        self.check(0, "3 pass", f"1 test {UNCOMPARED}")

    def test_a_test_that_replaces_another_must_be_accepted(self):
        self.project.cmake_lists(self.project.scripted("gemm") + self.project.scripted("sort"))
        self.project.script("sort", {"scan/1": 99})
        self.check(1, "skipped.*sort", "test deleted.*scan")
        self.assertEqual(json.loads(self.accept().read_text())["uncompared"], ["scan/1"])
        self.check(0, f"1 test {UNCOMPARED}")

    def test_a_renamed_case_leads_the_review(self):
        self.project.script("scan", {"scan/one": 99})
        self.check(1, "skipped.*scan")
        self.reopen()
        self.project.script("scan", TIMINGS["scan"])
        self.project.script("gemm", {"gemm/64": 100, "gemm/large": 999})
        self.check(0, "1 change loosens", "cases deleted: gemm/128")


class AcceptanceTest(NoBaselinesTest):
    def test_it_allows_that_much_for_that_case_and_no_more(self):
        self.slow(130)
        self.check(1, "accept it for this one change")
        self.assertNotIn("record it", self.run_.gate()[1])
        self.assertEqual(json.loads(self.accept().read_text())["slower"],
                         [{"case": "gemm/64", "from": "100.0 us", "to": "130.0 us"}])
        self.project.script("gemm", {"gemm/64": 143, "gemm/128": 440})
        self.check(1, "2 regressed", r"gemm/64.*130\.0 us.*143\.0 us")
        self.accept()
        self.check(0, "3 baseline changes loosen")
        self.assertEqual(self.git("ls-files", "baselines").count("\n"), 1)

    def test_an_old_one_allows_nothing_even_if_it_is_edited(self):
        old = self.project.write("baselines/accepted/gemm@1.json", json.dumps(
            {"schema": 1, "slower": [{"case": "gemm/64", "from": "1 us", "to": "2 us"}]}))
        self.commit()
        old.write_text(old.read_text().replace("2 us", "3 us"))
        self.slow(130)
        self.check(1, "regressed", r"slowdown accepted.*\+200")
        old.unlink()
        self.check(0, "acceptance deleted")

    def test_one_that_the_build_makes_up_is_still_shown(self):
        text = json.dumps({"schema": 1, "slower": [{"case": "gemm/64", "from": 1, "to": 2}]})
        self.project.write("CMakeLists.txt", self.lists + 'file(WRITE "${PROJECT_SOURCE_DIR}/'
                           f'baselines/accepted/gemm@1.json" [[{text}]])\n')
        self.slow(130)
        self.check(0, "1 change loosens", "slowdown accepted")

    def test_a_damaged_one_is_named(self):
        self.project.write("baselines/accepted/gemm@1.json", '{"schema": 1,\n"slower": [{}]}')
        self.check(1, "gemm@1.json:2.*from", "file unreadable")

    def test_the_worse_of_two_machines_counts(self):
        self.project.write("scripted.sh", '#!/bin/sh\nsed "s/SLOW/$SLOW/" "$1"\n')
        self.commit()
        self.slow(777)
        timings = self.project.source / "gemm.timings"
        timings.write_text(timings.read_text().replace("777", "SLOW"))
        runners = [{"name": name, "environment": {"PERFBAND_HOST_PROFILE": name, "SLOW": slow}}
                   for name, slow in (("a", "120"), ("b", "150"), ("c", "130"))]
        self.check(1, "3 regressed", runners=runners)
        self.assertIn('"to": "150.0 us"', self.accept().read_text())
        self.check(0, runners=runners)

    def test_a_benchmark_that_fails_on_main_can_be_mended(self):
        failing = {"error_occurred": True, "error_message": "wrong answer"}
        for broken, uncompared in (({"gemm/64": 100, "gemm/128": failing}, ["gemm/128"]),
                                   ({}, ["gemm/128", "gemm/64"])):
            self.project.script("gemm", broken)
            self.commit()
            self.slow(100)
            self.check(1, "git apply")
            self.assertEqual(json.loads(self.accept().read_text())["uncompared"], uncompared)
            self.check(0, "accepted with no comparison.*gemm/128")

    def test_the_advice_of_a_local_run_works(self):
        project = self.project
        project.configure()
        self.slow(130)
        against = ("against", "HEAD", "--build", project.build_dir)
        done = project.perfband(*against)
        self.assert_fails(done, "accept it for this one change")
        command = done.stdout.split("commit the new file:\n")[1].splitlines()[0]
        self.assert_fails(project.perfband("accept", project.build_dir, "--only", "new"))
        self.assertFalse((project.source / "baselines").exists())
        for _ in range(2):
            self.assert_passes(project.run("sh", "-c", command))
        self.assertEqual(len(list(project.source.glob("baselines/*/*"))), 1)
        self.assert_passes(project.perfband(*against))
        self.assert_says(project.perfband("diff", "HEAD"), "slowdown accepted")
