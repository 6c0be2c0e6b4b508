"""A team's week: pulls, clones, renames and compilers never mislead, and the advice works."""

import json
import re
import shutil

from pair_support import PairTest
from support import PROFILE

# Its cases, with their microseconds, are in cases.h.
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
#ifndef SLOWNESS
#define SLOWNESS 1
#endif
struct { const char* name; double cost; } cases[] = {
#include "cases.h"
};
int main(void) {
  const double machine = getenv("MACHINE") ? atof(getenv("MACHINE")) : 1;
  for (unsigned n = 0; n < sizeof cases / sizeof *cases; ++n) {
    printf("%s{\"name\": \"%s\", \"unit\": \"us\", \"value\": %f}", n ? "," : "[",
           cases[n].name, cases[n].cost * machine * SLOWNESS);
  }
  puts("]");
}
"""
LISTS = """if(RELEASE)
  set(CMAKE_C_COMPILER_ID Other)
  set(CMAKE_C_COMPILER_VERSION ${RELEASE})
  add_compile_definitions(SLOWNESS=${SLOWNESS})
endif()
add_executable(bench bench.c)
add_perf_test(NAME t TARGET bench FORMAT custom TOLERANCE 10% BUDGET 0)
"""


class TeamTest(PairTest):
    def setUp(self):
        super().setUp()
        project = self.project
        project.write("bench.c", PROGRAM)
        project.cmake_lists(LISTS, "C")
        project.write("cases.h", "")
        project.configure()
        self.cases(a=100, b=100)
        self.git("init", "-qb", "main")
        self.assert_passes(project.update())
        self.commit("Record")

    def cases(self, **costs):
        self.project.write("cases.h", "".join(f'{{"{name}", {cost}}},'
                                              for name, cost in costs.items()))
        self.project.build()

    def run_test(self, **env):
        return self.project.perfband("run", self.project.build_dir, "t", **env)

    def quiet_ctest(self):
        """Shows nothing of a test that passes, so any advice is the summary's."""
        return self.project.run("ctest", "--test-dir", self.project.build_dir)

    def follow(self, done, step=-1):
        """Runs one of the commands that were advised."""
        return self.project.run("sh", "-c", re.findall(r":\n  (\S.*)", done.stdout)[step])

    def assert_still_paired(self, **costs):
        """A slower machine passes, and slower code fails on a faster one."""
        done = self.run_test(MACHINE=1.3)
        self.assert_verdict("pass", done)
        self.assertEqual({case["pairing"] for case in self.project.result("t")["cases"]},
                         {"reference"}, done.stdout)
        self.cases(**{name: cost * 1.3 for name, cost in costs.items()})
        self.assert_fails(self.run_test(MACHINE=0.7))
        self.assertEqual(set(self.project.verdicts("t").values()), {"regressed"})


class Pairing(TeamTest):
    def test_after_a_pull_the_machine_is_not_called_a_regression(self):
        self.cases(a=200, b=100)
        store = self.project.build_dir / "perfband/references"
        shutil.move(store, self.project.root / "mine")
        self.assert_passes(self.project.update())
        self.commit("A teammate's slowdown")
        shutil.rmtree(store)
        shutil.move(self.project.root / "mine", store)

        done = self.run_test(MACHINE=1.3)
        self.assertEqual(self.project.verdicts("t"), {"a": "unsteady", "b": "pass"})
        self.assert_fails(done, "the machine may have caused this", "perfband against",
                          "paired with the kept reference, except for 1 case")
        self.assertNotIn("update-baselines", done.stdout)
        self.assert_passes(self.follow(done))
        self.assert_still_paired(a=200, b=100)

    def test_in_a_fresh_build_the_advice_tells_the_code_from_the_machine(self):
        shutil.rmtree(self.project.build_dir)
        self.project.configure()
        self.cases(a=130, b=100)
        done = self.run_test()
        self.assert_verdict("unsteady", done)
        self.assert_verdict("regressed", self.follow(done), "+30.0%")
        self.cases(a=400, b=100)
        shutil.rmtree(self.project.build_dir / "perfband/references")
        self.assert_verdict("regressed", self.run_test())

    def test_a_pass_with_no_reference_says_how_to_get_one(self):
        shutil.rmtree(self.project.build_dir / "perfband/references")
        done = self.quiet_ctest()
        self.assert_passes(done, "To get a kept reference")
        self.assert_passes(self.follow(done))
        self.assertNotIn("perfband against", self.quiet_ctest().stdout)
        self.assert_still_paired(a=100, b=100)

    def test_an_update_that_may_have_recorded_the_machine_does_not_say_to_commit_it(self):
        shutil.rmtree(self.project.build_dir / "perfband/references")
        self.cases(a=130, b=100)
        self.assert_passes(self.project.update(), "restore it", "Read the warnings before you")

    def test_an_update_of_the_very_same_program_does_not_record_the_machine(self):
        shutil.rmtree(self.project.build_dir / "perfband/references")
        self.assert_fails(self.project.update(MACHINE=1.3), "perfband against")
        self.assertEqual(self.git("status", "--porcelain"), "")

    def test_accept_keeps_the_pairing(self):
        self.cases(a=200, b=100)
        self.assert_verdict("regressed", self.run_test(MACHINE=1.2))
        self.assert_passes(self.project.perfband("accept", self.project.build_dir))
        self.assertEqual(self.project.baseline("t")["cases"]["a"]["median"], "200.0 us")
        self.assert_still_paired(a=200, b=100)

    def test_a_figure_that_was_measured_but_not_accepted_loosens_nothing(self):
        self.cases(a=200, b=100)
        for _ in range(2):
            self.assert_verdict("regressed", self.run_test(), "+100.0%")

    def test_a_renamed_case_keeps_its_pairing(self):
        self.cases(c=100, b=100)
        self.assert_passes(self.project.perfband("rename", "t", "a", "c"))
        self.assert_passes(self.against("main", MACHINE=1.3))
        self.assertEqual({case["pairing"] for case in self.project.result("t")["cases"]},
                         {"paired"})
        self.assert_still_paired(c=100, b=100)

    def test_a_renamed_test_keeps_its_pairing(self):
        self.edit_lists("NAME t ", "NAME u ")
        self.assert_passes(self.project.perfband("rename", "t", "u"))
        self.assert_passes(self.project.ctest(MACHINE=1.3), "paired with the kept reference")
        self.cases(a=130, b=100)
        self.assert_fails(self.project.ctest(MACHINE=0.7), "regressed a")

    def test_another_filter_runs_the_same_bytes(self):
        self.edit_lists("BUDGET 0", "BUDGET 0 FILTER ^a")
        self.run_test(MACHINE=1.3)
        case = self.project.result("t")["cases"][0]
        self.assertEqual((case["name"], case["verdict"], case["rounds"]), ("a", "pass", 1))

    def test_another_cpu_is_told_to_pair_with_main(self):
        self.project.env["PERFBAND_HOST_PROFILE"] = "another-cpu"
        self.cases(a=200, b=100)
        done = self.run_test()
        self.assertEqual(done.returncode, 77)
        self.assert_says(done, "needs no baselines", "perfband against main")
        self.assert_verdict("regressed", self.follow(done, 0))
        self.assert_verdict("regressed", self.follow(self.quiet_ctest()))

    def test_update_chooses_tests_and_cases_and_can_force(self):
        def update(*flags):
            return self.project.perfband("update", self.project.build_dir, *flags)

        self.cases(a=105, b=200)
        self.assert_fails(update("--tests", "nothing"), "--tests 'nothing' matches no perf test")
        self.assert_fails(update("--cases", "("), "--cases")
        self.assert_passes(update("--tests", "^t$", "--cases", "a"), "unchanged")
        self.assert_passes(update("--cases", "a", "--force"))
        self.assertEqual(self.project.baseline("t")["cases"],
                         {"a": {"median": "105.0 us"}, "b": {"median": "100.0 us"}})

    def test_an_unsteady_case_does_not_stop_a_slowdown_being_accepted(self):
        self.cases(a=200, b=100)
        self.run_test()
        path = self.project.build_dir / "perfband/results/t.json"
        result = json.loads(path.read_text())
        result["cases"][1]["verdict"] = "unsteady"
        path.write_text(json.dumps(result))
        accept = ("accept", self.project.build_dir)
        self.assert_passes(self.project.perfband(*accept), "left as it is: ", "b: unsteady")
        self.assertEqual(self.project.baseline("t")["cases"],
                         {"a": {"median": "200.0 us"}, "b": {"median": "100.0 us"}})
        self.assert_fails(self.project.perfband(*accept), "No baseline changed")


class Compilers(TeamTest):
    OTHER = f"{PROFILE}+other-14"

    def use_compiler(self, release="", slowness=1):
        self.project.configure(f"-DRELEASE={release}", f"-DSLOWNESS={slowness}")
        self.project.build()

    def test_each_has_its_own_figures(self):
        first = self.project.baseline_path("t").read_text()
        self.use_compiler("14.0.6", 2)
        done = self.run_test()
        self.assert_verdict("unsteady", done, "so the compiler may have caused this")
        self.assert_fails(self.project.perfband("accept", self.project.build_dir))
        self.assert_passes(self.follow(done))
        self.assertEqual(self.project.baseline_path("t").read_text(), first)
        self.assertEqual(self.project.baseline("t", self.OTHER)["cases"]["a"]["median"], "200.0 us")
        self.assert_verdict("pass", self.run_test(), self.OTHER)
        self.assert_passes(self.project.perfband("gate", self.project.build_dir,
                                                 "--profile", PROFILE))
        self.assert_says(self.project.perfband("diff", "main"), "oosens", "100.0 us", "200.0 us")

        self.use_compiler("14.2.0", 2)
        self.assert_still_paired(a=100, b=100)
        self.use_compiler()
        self.assert_verdict("regressed", self.run_test(), "+30.0%")

    def test_a_faster_one_says_that_it_may_hide_a_slowdown_until_it_has_figures(self):
        self.use_compiler("14.0.6", 0.5)
        done = self.run_test()
        self.assert_verdict("improved", done, "may hide a slowdown")
        done = self.quiet_ctest()
        self.assert_passes(done, "can hide a slowdown")
        self.assert_passes(self.follow(done))
        self.cases(a=150, b=100)
        self.assert_verdict("regressed", self.run_test(), "+50.0%")

    def test_a_rebuild_with_another_compiler_does_not_stand_for_the_old_figures(self):
        shutil.rmtree(self.project.build_dir / "perfband/references")
        self.use_compiler("14.0.6", 2)
        self.assert_fails(self.against())
        self.assert_fails(self.run_test())


class Scripts(PairTest):
    def test_a_command_whose_script_lies_in_the_project_gets_a_kept_reference(self):
        project = self.project
        script = 'echo "[{\\"name\\": \\"a\\", \\"unit\\": \\"us\\", \\"value\\": $((%d * M))}]"\n'
        project.write("bench.sh", script % 10)
        project.cmake_lists("add_perf_test(NAME t FORMAT custom BUDGET 0 "
                            "COMMAND sh ${PROJECT_SOURCE_DIR}/bench.sh)")
        project.configure()
        self.assert_passes(project.update(M=10), "is now a kept reference")
        project.write("bench.sh", "# An edit.\n" + script % 10)
        self.assert_verdict("pass", project.ctest(M=12), "paired with the kept reference")
        project.write("bench.sh", script % 13)
        self.assert_verdict("regressed", project.ctest(M=7), "+30.0%")
