"""PERFBAND_BASE, RELATIVE_TO and `perfband against`, in turns and as whole processes."""

import shutil
import tempfile

from support import SOURCE, Project, ProjectTest


class PairingChecks:
    """The same rules hold however the two sides alternate."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        builder = Project(folder.name)
        shutil.copy(SOURCE / "tests/e2e/scripted_benchmark.cpp", builder.source)
        builder.cmake_lists("add_executable(bench scripted_benchmark.cpp)\n"
                            f"target_link_libraries(bench {cls.main})", "CXX")
        builder.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=")
        builder.build()
        cls.program = builder.build_dir / "bench"

    def side(self, project, script, options="", record=False):
        project.cmake_lists(f'add_perf_test(NAME t COMMAND "{self.program}" BUDGET 0 {options} '
                            'WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")')
        project.write("script", script)
        project.configure()
        if record:
            self.assert_passes(project.update())
        return project

    def recorded_pair(self, script, options=""):
        self.base = self.side(self.new_project(), script, options, record=True)
        self.side(self.project, script, options)
        shutil.copytree(self.base.source / "baselines", self.project.source / "baselines")

    def paired(self, script, base_script):
        self.project.write("script", script)
        self.base.write("script", base_script)
        return self.project.ctest(PERFBAND_BASE=self.base.build_dir, PERFBAND_STRICT=1)

    def test_the_pair_decides(self):
        self.recorded_pair("a 100 b 100 c 100")
        self.assert_fails(self.paired("a 100 b 140 c 100", "a 100 b 140 c 80"), "+25.0%")
        self.assertEqual(self.project.verdicts("t"),
                         {"a": "pass", "b": "drifted", "c": "regressed"})
        self.assertEqual((self.project.source / "calls").read_text()[-1], self.last_call)

    def test_a_declared_slowdown_passes_but_no_more_than_declared(self):
        self.recorded_pair("a 100")
        self.assert_fails(self.paired("a 65", "a 50"))
        done = self.project.perfband("run", self.project.build_dir, "t",
                                     PERFBAND_BASE=self.base.build_dir)
        self.assert_passes(self.project.run("sh", "-c", done.stdout.splitlines()[-1]),
                           "a: 100.0 us to 130.0 us")
        self.assert_passes(self.paired("a 130", "a 100"), "moves the baseline")
        self.assert_fails(self.paired("a 150", "a 100"))

    def test_what_the_base_lacks_or_breaks_is_judged_by_its_baseline(self):
        self.recorded_pair("a 100 b 100")
        self.assert_passes(self.paired("a 100 b 100", "a 100"), "b (unpaired)")
        self.assert_passes(self.paired("a 100 b 100", "a 100 b fail"), "wrong result")
        self.assert_passes(self.paired("a 100 b 100", "a 100 b crash"), "the base failed")
        self.assert_fails(self.paired("a 100 b 900", "a 100 b crash"))
        self.assert_fails(self.paired("a 100 b crash", "a 100 b 100"), "signal 6")
        self.assert_fails(self.paired("a 100 b fail", "a 100 b 100"), "error b")
        self.assert_fails(self.paired("a 100 a 100", "a 100 b 100"), "rename one of them")

    def test_with_no_profile_the_pair_alone_judges(self):
        self.recorded_pair("a 100 b 100")
        self.project.env["PERFBAND_HOST_PROFILE"] = "elsewhere"
        self.assert_passes(self.paired("a 7 b 7 c 7", "a 7 b 7"), "skipped c")
        self.assert_fails(self.paired("a 8 b 7", "a 7 b 7"), "regressed a")
        self.assert_fails(self.paired("a 7 renamed 9", "a 7 b 7"), "missing b")
        self.assert_fails(self.paired("a 7 b 7", "a crash"), "no baselines for this machine")
        for base_script in ("a 7 b fail", "a 7 b crash"):
            self.assert_fails(self.paired("a 7 b 900", base_script), "new b")
        self.assert_passes(self.paired("a 7 b 7", "a 7 b 7 c 7"), "only the base has: c")

    def test_cases_that_are_not_chosen_never_run(self):
        self.recorded_pair("a 100 b 100")
        self.project.env["PERFBAND_CASES"] = "^a$"
        self.assert_passes(self.paired("a 100 b crash", "a 100 b crash"), "partial run")
        self.assertEqual(self.project.result("t")["cases"][0]["pairing"], "paired")

    def test_a_ratio_to_another_case(self):
        self.recorded_pair("mine/8 50 ref/8 100", "RELATIVE_TO ref")
        project = self.project
        self.assertEqual(project.baseline("t")["cases"], {"mine/8": {"ratio": 0.5}})
        project.write("script", "mine/8 150 ref/8 300")
        self.assert_passes(project.ctest())
        project.write("script", "mine/8 60 ref/8 100")
        self.assert_fails(project.ctest(), "regressed mine/8 0.5000x 0.6000x")
        project.write("script", "mine/8 50 ref/9 100")
        self.assert_fails(project.ctest(), "its denominator 'ref/8' is not in the program")
        project.write("script", "ref/8 100")
        self.assert_fails(project.ctest(), "nothing to compare with RELATIVE_TO")
        self.assert_passes(self.paired("mine/8 60 ref/8 100", "mine/8 120 ref/8 200"), "drifted")
        self.assert_fails(self.paired("mine/8 50 ref/8 100", "mine/8 50 ref/8 200"), "regressed")

    def test_another_denominator_declares_no_slowdown(self):
        script = "mine 50 slow 100 fast 20"
        self.recorded_pair(script, "RELATIVE_TO slow")
        self.side(self.project, script, "RELATIVE_TO fast", record=True)
        self.assert_fails(self.paired("mine 75 slow 100 fast 20", script),
                          "regressed mine 2.500x 3.750x")


class InTurns(PairingChecks, ProjectTest):
    main = "perfband::main"
    last_call = "t"

    def test_a_host_case_that_runs_out_of_memory_says_nothing_of_a_gpu(self):
        self.recorded_pair("a 100")
        done = self.paired("a starve", "a 100")
        self.assert_fails(done, "a: out of memory")
        self.assertNotIn("GPU", done.stdout)

    def test_a_base_that_does_not_take_turns_is_paired_as_a_whole(self):
        self.recorded_pair("a 100")
        self.base.cmake_lists(self.base.scripted("t"))
        self.base.script("t", {"a": 50})
        self.base.configure()
        self.assert_fails(self.paired("a 100", ""), "regressed a 50.00 us 100.0 us")


class AsWholeProcesses(PairingChecks, ProjectTest):
    main = "benchmark::benchmark_main"
    last_call = "w"


class Bases(ProjectTest):
    def setUp(self):
        super().setUp()
        project = self.project
        project.cmake_lists('if(NOT MY_OPTION)\nmessage(FATAL_ERROR "option lost")\nendif()\n'
                            + project.scripted("t"))
        project.script("t", {"a": 10})
        project.configure("-DMY_OPTION=ON")

    def test_a_base_that_is_no_base_is_an_error(self):
        project = self.project
        self.assert_fails(project.ctest(PERFBAND_BASE=project.source), "holds no perf tests")
        self.assert_fails(project.ctest(PERFBAND_BASE=project.build_dir), "this very build")
        self.assert_fails(project.update(PERFBAND_BASE="elsewhere"), "as an absolute path")

    def recorded_base(self):
        base = self.new_project()
        base.cmake_lists(base.scripted("t"))
        base.script("t", {"a": 10})
        base.configure()
        self.assert_passes(base.update())
        shutil.copytree(base.source / "baselines", self.project.source / "baselines")
        self.project.env.update(PERFBAND_BASE=str(base.build_dir), PERFBAND_STRICT="1")
        return base

    def test_a_machine_that_drifted_is_named_once_for_all_its_tests(self):
        project, base = self.project, self.new_project()
        for side in (project, base):
            side.cmake_lists("".join(side.scripted(name) for name in "tuv"))
            side.configure()
        for name in "tuv":
            project.script(name, {"a": 10})
        self.assert_passes(project.update())
        for name in "tuv":
            project.script(name, {"a": 14})
            base.script(name, {"a": 14.1})
        self.assert_passes(project.ctest(PERFBAND_BASE=base.build_dir))
        done = project.perfband("gate", project.build_dir)
        self.assert_passes(done, "3 drifted", "the machine is slower than when")
        self.assertNotIn("Warnings", done.stdout)

    def test_the_change_that_mends_a_broken_base_passes(self):
        project, base = self.project, self.recorded_base()
        base.baseline_path("t").write_text("<<<<<<< HEAD\n")
        self.assert_passes(project.ctest(), "paired with the base", "merge-conflict markers")
        base.write("scripted.sh", "#!/bin/sh\nsleep 60 &\nexit 3\n")
        project.script("t", {"a": 30}, {"a": 10})
        self.assert_passes(project.ctest(), "the base failed", "status 3")

    def test_with_no_profile_loosening_still_waits_for_the_baselines(self):
        project = self.project
        self.recorded_base()
        project.env["PERFBAND_HOST_PROFILE"] = "elsewhere"
        project.script("t", {"a": 12})
        before = project.baseline_path("t").read_text()
        for options in ("TOLERANCE 30%", "FLOOR 3us", "ADVISORY"):
            project.cmake_lists(project.scripted("t", options))
            project.configure()
            self.assert_fails(project.ctest(), "regressed a", "the stricter applies")
            self.assert_passes(project.perfband("policy", project.build_dir))
            self.assert_passes(project.ctest())
            project.baseline_path("t").write_text(before)

    def test_with_no_profile_a_test_may_be_added_but_not_renamed_or_given_an_unrelated_base(self):
        project, base = self.project, self.new_project()
        project.cmake_lists(project.scripted("t") + project.scripted("added"))
        project.script("added", {"b": 10})
        project.configure()
        t = base.scripted("t")
        base.script("t", {"a": 10})
        for tests, check in ((t, self.assert_passes),
                             (base.scripted("unrelated"), self.assert_fails),
                             (t + base.scripted("old_name"), self.assert_fails),
                             (t + base.scripted("added", "GPU"), self.assert_fails)):
            base.cmake_lists(tests)
            base.configure()
            check(project.ctest(PERFBAND_BASE=base.build_dir, PERFBAND_STRICT=1), "b (unpaired)")
            check(project.perfband("gate", project.build_dir))

    def test_against_builds_a_revision_and_leaves_the_work_tree_alone(self):
        project = self.project
        project.check("sh", "-c", "git init -q && git add . && git commit -qm base")

        def against(revision):
            return project.perfband("against", revision, "--build", project.build_dir)

        self.assert_passes(against("HEAD"), "100% tests passed")
        script = project.build_dir / "perfband-base/source/scripted.sh"
        checked_out_at = script.stat().st_mtime_ns
        project.script("t", {"a": 11})
        self.assert_fails(against("HEAD"), "regressed a 10.00 us 11.00 us")
        self.assertEqual(project.check("git", "status", "--short").stdout, " M t.timings\n")
        project.check("git", "commit", "-qam", "slower")
        self.assert_passes(against("HEAD"))
        self.assert_fails(against("HEAD~"), "regressed")
        self.assertEqual(script.stat().st_mtime_ns, checked_out_at)
        self.assert_fails(against("nowhere"), "nowhere")
        project.check("git", "checkout", "-qb", "moved_on")
        project.script("t", {"a": 3})
        project.check("sh", "-c", "git commit -qam faster && git checkout -q -")
        self.assert_passes(against("moved_on"), "the base is the merge base")

    def test_against_shares_no_output_and_keeps_no_old_option(self):
        project = self.project
        project.cmake_lists('if(SLOW)\nset(timings slow)\nelse()\nset(timings t)\nendif()\n'
                            'set(out "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")\n'
                            'cmake_path(ABSOLUTE_PATH out BASE_DIRECTORY "${PROJECT_BINARY_DIR}")\n'
                            'configure_file(${timings}.timings "${out}/built" COPYONLY)\n'
                            'add_perf_test(NAME t COMMAND cat "${out}/built" FORMAT custom)\n'
                            'add_perf_test(NAME g COMMAND true GPU)')
        for name, time in (("t", 10), ("slow", 90)):
            project.write(f"{name}.timings", f'[{{"name": "a", "value": {time}, "unit": "B"}}]')
        project.check("sh", "-c", "git init -q && git add . && git commit -qm base")

        def against(test):
            return project.perfband("against", "HEAD", "--build", project.build_dir,
                                    "--tests", test, CUDA_VISIBLE_DEVICES="")

        project.configure("-DSLOW=ON", f"-DCMAKE_RUNTIME_OUTPUT_DIRECTORY={project.source}/bin")
        self.assertEqual(against("g").returncode, 77)
        project.write("t.timings", '[{"name": "a", "value": 20, "unit": "B"}]')
        project.configure("-USLOW")
        self.assert_fails(against("t"), "regressed a 10 B 20 B")

    def test_against_from_a_git_hook_leaves_the_repository_alone(self):
        project = self.project
        project.check("sh", "-c", "git init -qb main && git add . && git commit -qm base && "
                      "git commit -q --allow-empty -m change")
        git_dir = project.source / ".git"
        done = project.perfband("against", "HEAD~", "--build", project.build_dir,
                                GIT_DIR=git_dir, GIT_INDEX_FILE=git_dir / "index")
        self.assertEqual(project.check("git", "status", "-sb").stdout, "## main\n")
        self.assertFalse((git_dir / "shallow").exists())
        self.assert_passes(done, "100% tests passed")
