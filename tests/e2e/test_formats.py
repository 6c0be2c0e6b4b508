"""`show`, `compare`, and tests of each FORMAT."""

import json
import shutil
import struct
import unittest

from support import SOURCE, ProjectTest, google_json

FIXTURES = SOURCE / "tests" / "fixtures"


class ShowAndCompare(ProjectTest):
    def nvbench_run(self, name, seconds, hertz):
        folder = self.project.source / name
        shutil.copytree(FIXTURES / "nvbench", folder)
        (folder / "current.json-bin/0.bin").write_bytes(struct.pack("<3f", *[seconds] * 3))
        (folder / "current.json-freqs-bin/0.bin").write_bytes(struct.pack("<3f", *[hertz] * 3))
        return folder / "current.json"

    def compare_first_state(self, old, new, *options):
        return self.project.perfband("compare", old, new, "--cases", r"F32 N=2\^20", *options)

    def test_show_has_a_column_for_each_axis(self):
        done = self.project.perfband("show", FIXTURES / "nvbench/current.json")
        self.assert_passes(done, "6 cases (nvbench) on Made-up GPU",
                           "T N Median Samples GPU Time BWUtil GlobalMem BW status",
                           "F32 2^20 200.0 us 3 300.0 us 62.50% 42 GB/s ok",
                           "F64 2^20 skipped", "error: Unexpected error: out of memory")
        self.assertNotIn("Walltime", done.stdout)

    def test_show_as_json(self):
        done = self.project.perfband("show", "--json", FIXTURES / "hyperfine/schema_1.json")
        cases = [(case["name"], case["status"], case["median"], case["unit"])
                 for case in json.loads(done.stdout)["cases"]]
        self.assertEqual(cases[:2], [("zip small", "ok", 0.2, "s"),
                                     ("zip broken", "error", None, "s")])

    def test_names_stay_text(self):
        self.project.write("a.json", google_json({"::error::\x1b[2J\nb": 1}))
        for command in (["show", "a.json"], ["compare", "a.json", "a.json"]):
            self.assert_passes(self.project.perfband(*command), r"\::error::\x1b[2J\nb")

    def test_a_fallen_clock_is_unsteady(self):
        old = self.nvbench_run("old", 100e-6, 1.8e9)
        done = self.compare_first_state(old, self.nvbench_run("throttled", 120e-6, 1.5e9))
        self.assert_fails(done, "unsteady", "120.0 us at 1500 MHz is 180000 cycles")
        done = self.compare_first_state(old, self.nvbench_run("slower", 120e-6, 1.8e9))
        self.assert_fails(done, "regressed", "+20.0%")

    def test_one_step_of_the_event_timer_is_inside_the_default_floor(self):
        old, new = self.nvbench_run("old", 4.096e-6, 1e9), self.nvbench_run("new", 5.12e-6, 1e9)
        self.assert_passes(self.compare_first_state(old, new))
        self.assert_fails(self.compare_first_state(old, new, "--floor", "0.2 µs"), "regressed")

    def test_a_summary_can_be_gated(self):
        old, new = self.nvbench_run("old", 1e-4, 1e9), self.nvbench_run("new", 1e-4, 1e9)
        new.write_text(new.read_text().replace('"0.625"', '"0.5"'))
        self.assert_passes(self.compare_first_state(old, new))
        done = self.compare_first_state(old, new, "--metric", "BWUtil:higher", "--json")
        case = json.loads(done.stdout)["cases"][0]
        self.assertEqual((done.returncode, case["verdict"], case["change"]), (1, "regressed", 0))
        self.assertAlmostEqual(case["metrics"]["BWUtil"]["change"], -0.2)

    def test_unusable_input_exits_with_2(self):
        self.project.write("a.json", google_json({"a": 1}))
        self.project.write("skips.json", google_json({"a": {"skipped": True}}))
        for arguments, text in [
                (["a.json", "a.json", "--tolerance", "0.05"], "--tolerance: '0.05' has no percent"),
                (["a.json", "a.json", "--floor", "6,2 us"], "--floor: the comma"),
                (["a.json", "a.json", "--metric", "flops"], "NAME:lower or NAME:higher"),
                (["a.json", "a.json", "--metric", "n:lower", "--metric", "n:higher"], "'n' twice"),
                (["a.json", shutil.which("sh")], "is a binary"),
                (["a.json", "a.json", "--cases", "b"], "matches no case"),
                (["a.json", "absent.json"], "absent.json: cannot be read"),
                (["a.json", FIXTURES / "custom/mixed.json"], "is in custom"),
                (["skips.json", "skips.json"], "measured a case")]:
            done = self.project.perfband("compare", *arguments)
            self.assertEqual(done.returncode, 2, done.stdout)
            self.assert_says(done, text)


class Gating(ProjectTest):
    def record(self, call, **env):
        self.project.cmake_lists(call)
        self.project.configure()
        self.assert_passes(self.project.update(**env))
        self.assert_passes(self.project.ctest(PERFBAND_STRICT=1, **env))

    @unittest.skipUnless(shutil.which("hyperfine"), "hyperfine is not installed")
    def test_a_real_hyperfine_run(self):
        # Real time passes here, so the band is far wider than any noise, and the change wider yet.
        self.project.write("work.sh", "sleep 0.01\n")
        self.record('add_perf_test(NAME work FORMAT hyperfine FLOOR 300ms BUDGET 0\n'
                    '  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"\n'
                    '  COMMAND hyperfine --runs 1 --ignore-failure --export-json {output}\n'
                    '          --command-name work "sh work.sh")')
        self.assertEqual(list(self.project.baseline("work")["cases"]), ["work"])
        self.project.write("work.sh", "sleep 0.7\n")
        self.assert_fails(self.project.ctest(), "regressed")
        self.project.write("work.sh", "exit 3\n")
        self.assert_fails(self.project.ctest(), "with exit code 3")

    def test_custom_json_on_standard_output(self):
        rate = '[{{"name": "serve", "unit": "ops/{}", "value": {}}}]'.format
        self.project.write("rate.json", rate("s", 1000))
        self.record('add_perf_test(NAME rate FORMAT custom HIGHER_IS_BETTER BUDGET 0\n'
                    '  TOLERANCE "5 %" COMMAND cat "${PROJECT_SOURCE_DIR}/rate.json")')
        self.project.write("rate.json", rate("ms", 2))
        self.assert_passes(self.project.ctest(), "improved")
        self.project.write("rate.json", rate("ms", 0.9))
        self.assert_fails(self.project.ctest(), "regressed")

    def test_a_rate_is_never_given_a_direction_by_guess(self):
        project = self.project
        rate = '[{{"name": "faults", "unit": "1/s", "value": {}}}]'.format
        call = ('add_perf_test(NAME rate FORMAT custom BUDGET 0 {} '
                'COMMAND cat "${{PROJECT_SOURCE_DIR}}/rate.json")').format
        project.write("rate.json", rate(10))
        project.cmake_lists(call(""))
        project.configure()
        self.assert_fails(project.update(), "'faults' is a rate (1/s); add HIGHER_IS_BETTER or")
        self.record(call("LOWER_IS_BETTER"))
        project.write("rate.json", rate(20))
        self.assert_fails(project.ctest(), "regressed")

    def test_each_value_has_its_own_direction(self):
        project = self.project

        def report(speed, memory, **direction):
            project.write("r.json", json.dumps([
                {"name": "speed", "unit": "TFLOP/s", "value": speed},
                {"name": "memory", "unit": "MiB", "value": memory, **direction}]))

        report(50, 512)
        self.record('add_perf_test(NAME t FORMAT custom HIGHER_IS_BETTER BUDGET 0\n'
                    '  COMMAND cat "${PROJECT_SOURCE_DIR}/r.json")')
        self.assert_passes(project.ctest(), "one direction", "MiB, TFLOP/s")
        report(50, 512, better="higher")
        self.assert_passes(project.ctest())
        report(50, 512, better="lower")
        self.assert_fails(project.ctest(), "better when higher")
        self.assert_passes(project.update())
        self.assertEqual(project.baseline("t")["cases"]["memory"]["better"], "lower")
        report(100, 1024, better="lower")
        self.assertNotIn("one direction", project.ctest().stdout)
        self.assertEqual(project.verdicts("t"), {"speed": "improved", "memory": "regressed"})
        for direction in ({}, {"better": "higher"}):
            report(50, 1024, **direction)
            self.assert_fails(project.ctest(), "better when lower")

    def test_llama_bench_lines(self):
        text = (FIXTURES / "llama-bench/lines.jsonl").read_text()
        self.project.write("lines.jsonl", text)
        self.record('add_perf_test(NAME model FORMAT llama-bench FILTER "/tg" BUDGET 0\n'
                    '  COMMAND cat "${PROJECT_SOURCE_DIR}/lines.jsonl")')
        self.project.write("lines.jsonl", text.replace("[2000000000]", "[2200000000]"))
        self.assert_fails(self.project.ctest())
        self.assertEqual(self.project.verdicts("model"),
                         {"tiny Q4/tg128 @ d4096 flash_attn=0": "regressed"})
        self.project.write("lines.jsonl", text[:-20])
        self.assert_fails(self.project.ctest(), "is unfinished")

    def test_a_baseline_typed_by_hand(self):
        typed = (FIXTURES / "baseline/typed_by_hand.json").read_text()
        self.project.write("baselines/test-host/scan.json", "\ufeff" + typed.replace("\n", "\r\n"))
        self.project.cmake_lists(
            self.project.scripted("scan", 'TOLERANCE "5 %" FLOOR "0.1 µs" METRICS hits:higher'))
        self.project.script("scan", {"scan/64": {"real_time": 6.6, "hits": 7},
                                     "scan/128": {"real_time": 13.2, "hits": 7}})
        self.project.configure()
        self.assert_fails(self.project.ctest(PERFBAND_BASE="none"), "+6.5%")
        self.assertEqual(self.project.verdicts("scan"),
                         {"scan/64": "regressed", "scan/128": "pass"})
        self.project.write("baselines/test-host/scan.json", typed.replace("6.2us", "6,2 us"))
        self.assert_fails(self.project.ctest(), "scan.json:6", "the comma in '6,2 us'")
