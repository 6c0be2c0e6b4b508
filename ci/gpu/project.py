"""Projects of one test, which gate some of the probe program's cases as a user would."""

import shutil
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from .session import Row, Session, StepFailure, read_json

TOLERANCE_PERCENT = 2
PASSING = ("pass", "improved", "drifted")
CMAKE_LISTS = f"""cmake_minimum_required(VERSION 3.25)
project(gate_quality LANGUAGES NONE)
find_package(perfband REQUIRED)
enable_testing()
add_perf_test(NAME gate COMMAND "${{PROGRAM}}" GPU FILTER "${{CASES}}"
              TOLERANCE {TOLERANCE_PERCENT}% ${{OPTIONS}} ENVIRONMENT ${{SETTINGS}})
"""
BUILT_IN = b"probe-build:"  # In gate_cases.cpp.


@dataclass
class Run:
    cases: list[Row]
    notes: dict[str, str]  # The test's own, by their codes.
    seconds: float

    @property
    def verdicts(self) -> list[str]:
        return [case["verdict"] for case in self.cases]


class Project:
    """Its builds share a baseline. Its program lies outside it, so no reference is kept."""

    def __init__(self, session: Session, name: str, cases: str,
                 options: Sequence[str] = ()) -> None:
        self.session = session
        self.source = session.scratch / name
        self.cases = cases
        self.options = [*options] or (["BUDGET", "1"] if session.quick else [])
        self.source.mkdir()
        (self.source / "CMakeLists.txt").write_text(CMAKE_LISTS, encoding="utf-8")
        self.base = self.configure("base")
        session.require("cmake", "--build", self.base, "--target", "update-baselines", limit=120)

    def call_for(self, side: str, extra_percent: int) -> tuple[Path, str]:
        """The program and its environment. Identical sides would not be measured."""
        return self.session.probes, f"PROBE_EXTRA_PERCENT={extra_percent};PROBE_SIDE={side}"

    def configure(self, name: str, extra_percent: int = 0) -> Path:
        build = self.source / name
        program, settings = self.call_for(name, extra_percent)
        self.session.require("cmake", "-S", self.source, "-B", build, "-DCMAKE_BUILD_TYPE=Release",
                             f"-DCMAKE_PREFIX_PATH={self.session.prefix}",
                             f"-DPROGRAM={program}", f"-DSETTINGS={settings}",
                             f"-DCASES={self.cases}", f"-DOPTIONS={';'.join(self.options)}")
        return build

    def run(self, build: Path, paired: bool = False, env: Optional[dict[str, str]] = None) -> Run:
        settings = {**({"PERFBAND_BASE": str(self.base)} if paired else {}), **(env or {})}
        start = time.monotonic()
        self.session.run("ctest", "--test-dir", build, "-V", env=settings, limit=120)
        seconds = time.monotonic() - start
        return Run(*self.take_result(build), seconds)

    def take_result(self, build: Path) -> tuple[list[Row], dict[str, str]]:
        results = self.session.output / "results"
        kept = results / f"{len(list(results.iterdir())):02}-{self.source.name}-{build.name}.json"
        shutil.move(build / "perfband" / "results" / "gate.json", kept)
        result = read_json(kept)
        if not result["cases"]:
            raise StepFailure(result["message"])
        return result["cases"], dict(zip(result.get("note_codes", []), result.get("notes", [])))


class KeepingProject(Project):
    """It has its own copy of the program, which an update keeps as the reference."""

    def call_for(self, side: str, extra_percent: int) -> tuple[Path, str]:
        return self.edit_program(0, "a"), "PROBE_SIDE=own"

    def edit_program(self, extra_percent: int, letter: str = "b") -> Path:
        original = self.session.probes.read_bytes()
        if original.count(BUILT_IN + b"0a") != 1:
            raise StepFailure("gpu_probes has no mark to change")
        program = self.source / "gpu_probes"
        program.unlink(missing_ok=True)
        program.write_bytes(original.replace(BUILT_IN + b"0a",
                                             BUILT_IN + f"{extra_percent}{letter}".encode()))
        program.chmod(0o755)
        return program
