#!/usr/bin/env python3
"""Gates google/snappy and gabime/spdlog at a 2% band. docs/gate-quality.md gives the method."""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

BENCHMARKS = {"snappy": "snappy_benchmark.cc", "spdlog": "bench/latency.cpp"}
Result = dict[str, Any]


class Project:
    def __init__(self, name: str, checkout: Path, prefix: Path, folder: Path) -> None:
        self.source = folder / "source"
        self.build = folder / "build"
        self.perfband = prefix / "bin" / "perfband"
        shutil.copytree(Path(__file__).with_suffix(""), self.source)
        shutil.copytree(checkout, self.source / name, ignore=shutil.ignore_patterns(".git"))
        benchmark = self.source / name / BENCHMARKS[name]
        # spdlog would spend seconds of every start on a queue for cases that are not run.
        text = benchmark.read_text().replace("queue_size = 1024 * 1024 * 3", "queue_size = 1024")
        benchmark.write_text(text.replace(": state)", ": WithExtraTime(state))"))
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where perfband is installed")
    for name in BENCHMARKS:
        parser.add_argument(f"--{name}", type=Path, help="a checkout of it")
    parser.add_argument("--recordings", type=int, default=5, help="each has 10 + 3 edits")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--results", type=Path, help="a file for all results, one a line")
    options = parser.parse_args()
    dice = random.Random(options.seed)
    for name in BENCHMARKS:
        if not getattr(options, name):
            continue
        results: dict[int, list[Result]] = {0: [], 5: []}
        with tempfile.TemporaryDirectory() as folder:
            project = Project(name, getattr(options, name), options.prefix.resolve(), Path(folder))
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
