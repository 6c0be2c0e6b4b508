"""Record, pass, slow down, fail and update, with scripted timings and no partner."""

import json
import xml.etree.ElementTree as ElementTree

from support import PROFILE, ProjectTest


class Loop(ProjectTest):
    def start(self, options="", cases=None, record=True):
        project = self.project
        project.cmake_lists(project.scripted("t", options))
        project.script("t", cases or {"a/1": 10, "b/2": 20})
        project.configure()
        project.env["PERFBAND_BASE"] = "none"
        if record:
            self.assert_passes(project.update(), f"created the profile {PROFILE}")
        return project

    def run_test(self, **env):
        return self.project.perfband("run", self.project.build_dir, "t", **env)

    def test_a_slowdown_fails_until_the_printed_command_records_it(self):
        project = self.start()
        self.assert_passes(project.ctest(), "pass: t")
        project.script("t", {"a/1": 12, "b/2": 20})
        self.assert_fails(project.ctest())
        done = self.run_test()
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stdout.splitlines()[:5], [
            "regressed: t on test-host (1 regressed, 1 pass; against the baseline)",
            "",
            "  verdict    case  baseline  measured  change  band  interval",
            "  regressed  a/1   10.00 us  12.00 us  +20.0%  5%    +20.0% to +20.0%",
            "  pass       b/2   20.00 us  20.00 us   +0.0%  5%"])
        fix = done.stdout.splitlines()[-1]
        self.assert_passes(project.run("sh", "-c", fix), "a/1: 10.00 us to 12.00 us")
        self.assert_passes(project.ctest())

    def test_unchanged_code_leaves_the_file_untouched(self):
        project = self.start()
        path = project.baseline_path("t")
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
        before = path.read_bytes()
        project.script("t", {"a/1": 10.3, "b/2": 19.5})
        self.assert_passes(project.update(), "unchanged")
        self.assertEqual(path.read_bytes(), before)
        self.assert_passes(project.update(PERFBAND_FORCE=1))
        self.assertEqual(project.baseline("t")["cases"]["a/1"], {"median": "10.30 us"})

    def test_one_slow_process_is_not_confirmed(self):
        project = self.start()
        project.script("t", {"a/1": 30, "b/2": 20}, {"a/1": 10, "b/2": 99})
        self.assert_passes(project.ctest())
        self.assertEqual([case["rounds"] for case in project.result("t")["cases"]], [2, 1])

    def test_a_gain_passes_and_suggests_an_update(self):
        project = self.start()
        project.script("t", {"a/1": 5, "b/2": 20})
        self.assert_passes(project.ctest(), "improved: t", "update-baselines")

    def test_a_renamed_or_skipped_case_fails(self):
        project = self.start()
        skip = {"skipped": True, "skip_message": "no AVX"}
        project.script("t", {"c/1": 10, "b/2": skip, "d": skip})
        self.assert_fails(project.ctest(), "no AVX")
        self.assertEqual(project.verdicts("t"),
                         {"c/1": "new", "a/1": "missing", "b/2": "missing", "d": "skipped"})
        self.assert_fails(project.update(), "a/1: removed", "not recorded: b/2")
        self.assertEqual(list(project.baseline("t")["cases"]), ["b/2", "c/1"])
        self.assert_passes(project.update(PERFBAND_FORCE=1), "b/2: removed")
        self.assert_passes(project.ctest())

    def test_a_machine_with_no_profile_skips_unless_strict(self):
        project = self.start(record=False)
        done = self.run_test()
        self.assertEqual(done.returncode, 77)
        self.assert_says(done, "skipped: t", "10.00 us", "update-baselines")
        self.assert_passes(project.ctest(), "Skipped")
        self.assert_fails(project.ctest(PERFBAND_STRICT=1), "PERFBAND_STRICT")
        self.assert_fails(project.ctest(PERFBAND_STRICT="maybe"), "set it to 1 or 0")
        project.baseline_path("t").parent.mkdir(parents=True)
        self.assert_fails(project.ctest(), "new: t")

    def test_loosening_in_cmake_waits_for_the_baseline(self):
        project = self.start()
        project.script("t", {"a/1": 12, "b/2": 20})
        for options, key in (("TOLERANCE 30 %", "tolerance"), ("FLOOR 3µs", "floor"),
                             ("ADVISORY", "advisory")):
            before = project.baseline_path("t").read_text()
            project.cmake_lists(project.scripted("t", options))
            project.configure()
            self.assert_fails(project.ctest(), "the stricter applies")
            self.assert_passes(project.update(), "policy:")
            self.assertIn(key, project.baseline("t")["policy"])
            self.assert_passes(project.ctest())
            project.baseline_path("t").write_text(before)

    def test_advisory_forgives_slowdowns_but_not_errors(self):
        project = self.start("ADVISORY")
        project.script("t", {"a/1": 12, "b/2": 20})
        self.assert_passes(project.ctest(), "regressed: t", "advisory")
        project.script("t", {"a/1": 12, "b/2": {"error_occurred": True, "error_message": "wrong"}})
        self.assert_fails(project.ctest(), "b/2: wrong")

    def test_counters_are_gated_beside_the_time(self):
        project = self.start("METRICS flops:higher allocs:lower",
                             {"a": {"real_time": 10, "flops": 2e12, "allocs": 0}})
        project.script("t", {"a": {"real_time": 10.1, "flops": 2e12, "allocs": 3}})
        self.assert_fails(project.ctest(), "regressed a allocs 0 3 - 5%")
        self.assert_passes(project.update())
        self.assertEqual(project.baseline("t")["cases"]["a"],
                         {"median": "10.00 us", "metrics": {"allocs": 3, "flops": 2e12}})
        project.script("t", {"a": {"real_time": 10, "allocs": 3}})
        self.assert_fails(project.ctest(), "'flops' is absent")

    def test_a_partial_update_touches_only_its_cases(self):
        project = self.start()
        project.script("t", {"a/1": 15})
        self.assert_passes(project.update(PERFBAND_CASES="^a"))
        self.assertEqual(project.baseline("t")["cases"],
                         {"a/1": {"median": "15.00 us"}, "b/2": {"median": "20.00 us"}})
        self.assertTrue(project.result("t")["partial"])
        self.assert_fails(project.update(PERFBAND_TESTS="nothing"), "matches no perf test")

    def test_debug_builds_are_skipped_and_not_recorded(self):
        project = self.start()
        project.configure("-DCMAKE_BUILD_TYPE=Debug")
        self.assert_passes(project.ctest(), "Skipped", "build type Release, and this is Debug")
        project.baseline_path("t").unlink()
        self.assert_fails(project.update(), "a Debug build is not recorded")
        self.assert_passes(project.update(PERFBAND_FORCE=1), "wrote")

    def test_a_noisy_case_is_recorded_with_a_warning(self):
        project = self.start(record=False)
        project.script("t", {"a": 10}, {"a": 20}, {"a": 30})
        self.assert_passes(project.update(), "warning: a: noisier than its 5% band")
        for action, warns in ((project.ctest, False), (project.update, True)):
            project.script("t", {"a": 1000}, {"a": 2000}, {"a": 3000})
            self.assertEqual("noisier" in action().stdout, warns)

    def test_a_gpu_test_with_no_gpu_is_skipped_and_the_rest_recorded(self):
        project = self.project
        project.cmake_lists(project.scripted("g", "GPU") + project.scripted("t"))
        project.script("t", {"a": 1})
        project.configure()
        project.env["CUDA_VISIBLE_DEVICES"] = ""
        self.assert_passes(project.update(), "skipped: it needs a GPU", "1 file written")
        self.assert_fails(project.ctest(PERFBAND_STRICT=1), "it needs a GPU")

    def test_work_that_the_compiler_removed_is_no_gain(self):
        project = self.start(cases={"a": 10})
        project.script("t", {"a": 1e-9})
        self.assert_fails(project.ctest(), "error a", "DoNotOptimize")

    def test_a_misspelt_key_is_named(self):
        project = self.start(cases={"a": 10})
        path = project.baseline_path("t")
        path.write_text(path.read_text().replace('{"median"', '{"tolerence": "1%", "median"'))
        self.assert_passes(project.ctest(), "have no effect: tolerence")

    def test_medians_reach_cdash(self):
        project = self.start(cases={'a<"&>': 10, **{f"b/{n}": 20 for n in range(50)}})
        self.assertNotIn("CTestMeasurement", project.ctest().stdout)
        project.check("ctest", "-T", "Test", cwd=project.build_dir)
        tree = ElementTree.parse(next(project.build_dir.glob("Testing/*/Test.xml")))
        values = [float(item.findtext("Value")) for item in tree.iter("NamedMeasurement")
                  if item.get("name").endswith("(s)")]
        self.assertEqual(values, [1e-5] + [2e-5] * 50)

    def test_arguments_and_environment_arrive_as_written(self):
        project = self.project
        project.write("show.py", "import json, os, sys\n"
                      "json.dump([sys.argv[2:], os.environ['V'], os.getcwd()], open('seen', 'w'))\n"
                      "open(sys.argv[1], 'w').write(open('t.timings').read())")
        project.script("t", {"a": 1})
        project.cmake_lists('add_perf_test(NAME t COMMAND python3 show.py {output} "" "a;b" "[" '
                            '"\\"$(x)\\\\" ENVIRONMENT "V=1;2 3" BUDGET 0 '
                            'WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")')
        project.configure()
        self.assertEqual(self.run_test().returncode, 77)
        self.assertEqual(json.loads((project.source / "seen").read_text()),
                         [["", "a;b", "[", '"$(x)\\'], "1;2 3", str(project.source)])

    def test_doctor_names_the_profile_and_a_band(self):
        project = self.start()
        self.assert_passes(project.perfband("doctor", "--time", "1ms"),
                           f"host {PROFILE} 1 baseline", "tightest band")
