#!/usr/bin/env python3
"""Counts a project's failed runs after edits that only move code, and the 5% slowdowns caught.

A project is a CMake folder with one perf test, named `real`. This script works on a copy of it, and
writes three files at its top:

  edit.cpp          must come first among the benchmark's sources;
  library_edit.cpp  must come first among the library's;
  extra_time.hpp    defines WithExtraTime. Each benchmark must loop over `WithExtraTime(state)`.

docs/gate-quality.md gives the method and the results.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Result = dict[str, Any]


class Project:
    def __init__(self, original: Path, prefix: Path, folder: Path) -> None:
        self.source = folder / "source"
        self.build = folder / "build"
        self.perfband = prefix / "bin" / "perfband"
        shutil.copytree(original, self.source, ignore=shutil.ignore_patterns(".git"))
        shutil.copy(Path(__file__).with_name("extra_time.hpp"), self.source)
        self.write_edit(0, 0, 0)
        self.call("cmake", "-S", self.source, "-B", self.build, "-G", "Ninja",
                  "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={prefix}",
                  "-DPERFBAND_CUDA=OFF")

    @staticmethod
    def call(*command: object) -> None:
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True,
                              check=False)
        if done.returncode != 0:
            raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")

    def write_edit(self, own_bytes: int, library_bytes: int, extra_percent: int) -> None:
        padding = 'asm(".text\\n.skip {}, 0xcc");\n'
        (self.source / "edit.cpp").write_text(
            f"extern const int extra_percent = {extra_percent};\n" + padding.format(own_bytes))
        (self.source / "library_edit.cpp").write_text(padding.format(library_bytes))

    def edit(self, dice: random.Random, extra_percent: int) -> None:
        self.write_edit(dice.randrange(16, 4096), dice.randrange(16, 4096), extra_percent)
        self.call("cmake", "--build", self.build)

    def record(self) -> None:
        self.call(self.perfband, "update", self.build, "--force")

    def run(self) -> Result:
        subprocess.run([self.perfband, "run", self.build, "real"], capture_output=True, check=False)
        result: Result = json.loads((self.build / "perfband/results/real.json").read_text())
        if {case.get("pairing") for case in result["cases"]} != {"reference"}:
            raise SystemExit(f"not every case was paired: {result}")
        return result


def report(name: str, moved: list[Result], slower: list[Result]) -> None:
    def cases(results: list[Result]) -> list[Result]:
        return [case for result in results for case in result["cases"]]

    def by_layout(results: list[Result]) -> str:
        red = [case["verdict"] == "regressed" for case in cases(results)
               if "layout_only" in case.get("note_codes", [])]
        return f"other layouts cleared {red.count(False)} and failed {red.count(True)}"

    failed = sum(result["verdict"] in ("regressed", "unsteady", "error") for result in moved)
    caught = sum(case["verdict"] == "regressed" for case in cases(slower))
    red = sum(result["verdict"] == "regressed" for result in slower)
    seconds = [result["seconds"] / len(result["cases"]) for result in moved]
    print(f"{name}, moved code: {failed} of {len(moved)} runs failed; {by_layout(moved)} of "
          f"{len(cases(moved))} cases; {statistics.mean(seconds):.2f} s a "
          f"case (median {statistics.median(seconds):.2f})")
    print(f"{name}, 5% slower: {caught} of {len(cases(slower))} cases and {red} of {len(slower)} "
          f"runs caught; {by_layout(slower)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prefix", type=Path, help="where perfband is installed")
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--recordings", type=int, default=5, help="each has 10 + 3 edits")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--results", type=Path, help="a file for all results, one a line")
    options = parser.parse_args()
    dice = random.Random(options.seed)
    for original in options.projects:
        name = original.resolve().name
        results: dict[int, list[Result]] = {0: [], 5: []}
        with tempfile.TemporaryDirectory() as folder:
            project = Project(original, options.prefix.resolve(), Path(folder))
            for _ in range(options.recordings):
                project.edit(dice, 0)
                project.record()
                for extra_percent in [0] * 10 + [5] * 3:
                    project.edit(dice, extra_percent)
                    results[extra_percent].append(project.run())
                    if options.results:
                        with options.results.open("a") as lines:
                            print(json.dumps([name, extra_percent, results[extra_percent][-1]]),
                                  file=lines)
        report(name, results[0], results[5])


if __name__ == "__main__":
    main()
