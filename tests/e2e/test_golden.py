"""Whole outputs, pinned in tests/golden. PERFBAND_TEST_REWRITE=1 writes them anew for review."""

import json
import os
import re
import shutil

from review_support import ReviewTest
from support import PERFBAND, SOURCE, google_json

GOLDEN = SOURCE / "tests" / "golden"
BEFORE = {"same": 10, "slower": 20, "faster": 30, "gone": 40, "broken": 50, "sits_out": 60}
AFTER = {"same": 10.1, "slower": 25, "faster": 20, "added": 5,
         "broken": {"error_occurred": True, "error_message": "wrong <result>"},
         "sits_out": {"skipped": True, "skip_message": "not today"}}


class Golden(ReviewTest):
    maxDiff = None

    def pin(self, name, *arguments, **env):
        done = self.project.perfband(*arguments, **env)
        text = done.stdout.replace(str(self.project.root), "<root>")
        if "PERFBAND_BASE" in env:
            text = text.replace(str(env["PERFBAND_BASE"].parent), "<base>")
        text = re.sub(r'"seconds": ?[-+.e\d]+', '"seconds":0', text)
        text = re.sub(r"\b[0-9a-f]{40}\b|(?<=merge base )\w{8}", "<commit>", text)
        text += f"[exit {done.returncode}]\n"
        if os.environ.get("PERFBAND_TEST_REWRITE"):
            (GOLDEN / name).write_text(text)
        self.assertEqual(text, (GOLDEN / name).read_text())

    def record(self):
        project = self.project
        project.env["PATH"] += f":{PERFBAND.parent}"
        project.script("mixed", BEFORE)
        project.script("advice", {"a": {"real_time": 10, "items": 100}})
        project.script("fine", {"a": 10, "b": 10})
        self.list_tests(mixed="", advice="ADVISORY METRICS items:higher", fine="")
        self.assert_passes(project.update())
        self.git("init", "-q", "-b", "main")
        self.commit("Record the baselines")

    def test_a_plain_run_and_its_reports(self):
        project = self.project
        self.record()
        project.script("mixed", AFTER)
        project.script("advice", {"a": {"real_time": 10, "items": 80}})
        project.script("fine", {"a": 12, "c": 7})
        self.assert_passes(project.update(PERFBAND_TESTS="fine"))
        project.env["PERFBAND_RUN_ID"] = "7"
        for test in ("mixed", "advice", "fine"):
            self.pin(f"run_{test}.txt", "run", project.build_dir, test)
        for form, ending in (("terminal", "txt"), ("markdown", "md"), ("json", "json")):
            self.pin(f"report.{ending}", "report", project.build_dir, "--gate", "--format", form,
                     "--diff", "main")
        self.pin("diff.txt", "diff", "main")
        self.pin("run_no_profile.txt", "run", project.build_dir, "fine",
                 PERFBAND_HOST_PROFILE="elsewhere", PERFBAND_STRICT=1)

    def test_a_paired_run(self):
        project, base = self.project, self.new_project()
        self.record()
        shutil.copytree(project.source, base.source, dirs_exist_ok=True)
        base.configure()
        base.script("mixed", {"same": 15, "slower": 20, "faster": 30, "gone": 40})
        project.script("mixed", {"same": 15, "slower": 22, "faster": 20, "broken": 50, "added": 5})
        self.pin("run_paired.txt", "run", project.build_dir, "mixed", PERFBAND_BASE=base.build_dir)
        self.pin("run_pair_alone.txt", "run", project.build_dir, "mixed",
                 PERFBAND_BASE=base.build_dir, PERFBAND_HOST_PROFILE="elsewhere")

    def test_a_comparison_of_files(self):
        for name, cases, noisy in (("old", BEFORE, (8, 10, 14)), ("new", AFTER, (9, 12, 15))):
            file = json.loads(google_json(cases))
            for time in noisy:
                file["benchmarks"] += json.loads(google_json({"noisy": time}))["benchmarks"]
            for index, row in enumerate(file["benchmarks"][-3:]):
                row.update(repetitions=3, repetition_index=index)
            self.project.write(f"{name}.json", json.dumps(file))
        self.pin("compare.txt", "compare", "old.json", "new.json")
        self.pin("compare.json", "compare", "old.json", "new.json", "--json")
