"""False alarms, catches and time to a verdict, on the cases of gate_cases.cpp."""

import shutil
import time
from collections import Counter
from pathlib import Path

from .session import Session, StepFailure, microseconds, read_json

TOLERANCE_PERCENT = 2
EXTRA_PERCENT = 5
FIRST_CASE = "gate/compute/1"
MODES = ("baseline alone", "with a base", "plain events")
PROJECT = f"""cmake_minimum_required(VERSION 3.25)
project(gate_quality LANGUAGES NONE)
find_package(perfband REQUIRED)
enable_testing()
add_perf_test(NAME gate COMMAND "${{PROGRAM}}" GPU FILTER "${{CASES}}"
              TOLERANCE {TOLERANCE_PERCENT}% ${{OPTIONS}}
              ENVIRONMENT PROBE_EXTRA_PERCENT=${{EXTRA}})
"""


class Trial:
    """Builds of one project, which share a baseline."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.sizes = "[^/]*/[12]/" if session.quick else ""
        self.case_count = 4 if session.quick else 50
        self.runs = 0
        self.seconds: dict[tuple[Path, str], float] = {}
        cases = f"^gate/{self.sizes}"
        base = self.configure("base", cases, 0)
        self.builds = {0: self.configure("unchanged", cases, 0),
                       EXTRA_PERCENT: self.configure("slower", cases, EXTRA_PERCENT)}
        self.one_case = self.configure("one-case", f"^{FIRST_CASE}/", 0)
        self.settings: dict[str, dict[str, str]] = {
            "baseline alone": {}, "with a base": {"PERFBAND_BASE": str(base)}}
        session.require("cmake", "--build", base, "--target", "update-baselines")

    def configure(self, name: str, cases: str, extra: int) -> Path:
        source = self.session.scratch / "gate"
        source.mkdir(exist_ok=True)
        (source / "CMakeLists.txt").write_text(PROJECT, encoding="utf-8")
        build = source / name
        self.session.require("cmake", "-S", source, "-B", build, "-DCMAKE_BUILD_TYPE=Release",
                             f"-DCMAKE_PREFIX_PATH={self.session.prefix}", f"-DEXTRA={extra}",
                             f"-DPROGRAM={self.session.build / 'bin' / 'gpu_probes'}",
                             f"-DCASES={cases}",
                             f"-DOPTIONS={'BUDGET;1' if self.session.quick else ''}")
        return build

    def gate(self, build: Path, mode: str) -> list[str]:
        """Runs the test, and returns each case's verdict."""
        env = dict(self.settings[mode])
        if build == self.one_case:
            env["PERFBAND_CASES"] = f"^{FIRST_CASE}$"
        start = time.monotonic()
        self.session.run("ctest", "--test-dir", build, "-V", env=env, limit=120)
        self.seconds.setdefault((build, mode), time.monotonic() - start)
        self.runs += 1
        kept = self.session.output / "results" / f"gate-{self.runs:02}-{build.name}.json"
        shutil.move(build / "perfband" / "results" / "gate.json", kept)
        result = read_json(kept)
        if not result["cases"]:
            raise StepFailure(result["message"])
        return [case["verdict"] for case in result["cases"]]

    def plain_times(self, extra: int) -> list[float]:
        rows = self.session.probe("plain-events", f"^plain/{self.sizes}",
                                  {"PROBE_EXTRA_PERCENT": str(extra)})
        return [microseconds(row) for row in rows.values()]

    def verdicts(self, mode: str, extra: int, plain_baseline: list[float]) -> list[str]:
        if mode == "plain events":
            return ["regressed" if new > old * (1 + TOLERANCE_PERCENT / 100) else "pass"
                    for old, new in zip(plain_baseline, self.plain_times(extra))]
        return self.gate(self.builds[extra], mode)

    def report_time_a_case(self, mode: str) -> None:
        """From the first run of the unchanged build. A run of one case stands for the start-up."""
        self.gate(self.one_case, mode)
        start_up = self.seconds[self.one_case, mode]
        seconds = (self.seconds[self.builds[0], mode] - start_up) / (self.case_count - 1)
        check, result = f"time a case, {mode}", f"{seconds:.3f} s after {start_up:.1f} s"
        if self.session.quick:  # Too few cases to stand out from the start-up.
            self.session.report(check, result)
        else:
            self.session.report(check, result, "0.1 s", seconds <= 0.1)


def report_counts(session: Session, counts: dict[tuple[str, int], Counter[str]],
                  planned: dict[int, int]) -> None:
    for mode in MODES:
        unchanged, slower = counts[mode, 0], counts[mode, EXTRA_PERCENT]
        judged, tried = sum(unchanged.values()), sum(slower.values())
        alarms = judged - sum(unchanged[verdict] for verdict in ("pass", "improved", "drifted"))
        caught = slower["regressed"]
        rows = ((f"false alarms, {mode}", f"{alarms} of {judged}", f"0 of {planned[0]}",
                 alarms == 0 and judged == planned[0]),
                (f"+{EXTRA_PERCENT}% caught, {mode}", f"{caught} of {tried}",
                 f"99% of {planned[EXTRA_PERCENT]}", caught >= 0.99 * planned[EXTRA_PERCENT]))
        for check, result, target, met in rows:
            if mode == "plain events":
                session.report(check, result)
            else:
                session.report(check, result, target, met)


def gate_quality(session: Session) -> None:
    trial = Trial(session)
    # Confirming a regression takes over twice the rounds of a pass, each with CUDA's start-up.
    repeats = {0: 1, EXTRA_PERCENT: 1} if session.quick else {0: 4, EXTRA_PERCENT: 2}
    plain_baseline = trial.plain_times(0)
    counts = {(mode, extra): Counter[str]() for mode in MODES for extra in (0, EXTRA_PERCENT)}
    try:
        # The modes are interleaved, so that each has figures if the time runs out.
        for repeat in range(max(repeats.values())):
            for (mode, extra), count in counts.items():
                if repeat < repeats[extra]:
                    count.update(trial.verdicts(mode, extra, plain_baseline))
                if repeat == 0 and extra == 0 and mode in trial.settings:
                    trial.report_time_a_case(mode)
    finally:
        report_counts(session, counts,
                      {extra: runs * trial.case_count for extra, runs in repeats.items()})
