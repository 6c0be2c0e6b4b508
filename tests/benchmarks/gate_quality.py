#!/usr/bin/env python3
"""Counts false alarms and catches on real workloads. docs/gate-quality.md gives the method."""

import argparse
import contextlib
import json
import multiprocessing
import os
import random
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

VARIANTS = {"base": "", "identical": "", "unchanged": "EDITION=2", "unrelated edit": "MOVE_CODE",
            "intermittent": "INTERMITTENT=1",
            **{f"+{percent}%": f"EXTRA_PERCENT={percent}" for percent in (4, 10, 50)}}
NOT_SLOWER = ("identical", "unchanged", "unrelated edit")

# Runs of each variant in one pass, idle and beside the neighbour; a run judges all six workloads.
PLAN = {
    "reference": {"unchanged": 42, "+4%": 5, "identical": 5, "unrelated edit": 2},
    "base": {"unchanged": 42, "+4%": 5, "unrelated edit": 2, "intermittent": 1},
    "base_aligned": {"unrelated edit": 2},
    "whole": {"unchanged": 4, "+10%": 2, "unrelated edit": 1},
    "whole_reference": {"unchanged": 42, "+10%": 2},
    "whole_aligned": {"unrelated edit": 1},
    "alone": {"unchanged": 3, "+50%": 1},
    "median band": {"unchanged": 2, "+10%": 2},
    "compare.py": {"unchanged": 2, "+10%": 2},
}
PLANS = {"idle": PLAN, "neighbour": PLAN,
         "crowded": {"reference": {"unchanged": 5}, "base": {"unchanged": 21}}}
COMPARE_PY = Path("/usr/share/benchmark/compare.py")


def run(*command: object, check: bool = True, **env: str) -> None:
    done = subprocess.run([str(word) for word in command], env={**os.environ, **env},
                          capture_output=True, text=True, check=False)
    if check and done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")


def burst_forever() -> None:
    """Copies memory at full speed for 20 to 400 ms, rests as long, and repeats."""
    block = bytearray(8 << 20)
    while True:
        end = time.monotonic() + random.uniform(0.02, 0.4)
        while time.monotonic() < end:
            bytes(block)
        time.sleep(random.uniform(0.02, 0.4))


def spin_forever() -> None:
    while True:
        pass


@contextlib.contextmanager
def machine(condition: str) -> Iterator[None]:
    loads: dict[str, list[Callable[[], None]]] = {
        "idle": [], "neighbour": [burst_forever],
        "crowded": [spin_forever] * 4 * len(os.sched_getaffinity(0))}
    others = [multiprocessing.Process(target=load, daemon=True) for load in loads[condition]]
    for process in others:
        process.start()
    try:
        yield
    finally:
        for process in others:
            process.kill()


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.prefix = scratch / "prefix"
        self.perfband = self.prefix / "bin" / "perfband"
        run("cmake", "--install", build, "--prefix", self.prefix)
        for variant, definition in VARIANTS.items():
            run("cmake", "-S", Path(__file__).with_name("workloads"), "-B", self.tree(variant),
                "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={self.prefix}",
                f"-DVARIANT={definition}", f"-DSCRATCH={scratch}", "-DPERFBAND_CUDA=OFF")
            run("cmake", "--build", self.tree(variant), "-j2")
        self.stored: dict[str, float] = {}

    def tree(self, variant: str) -> Path:
        # Paths of one length, so that every variant's stack starts alike.
        return self.scratch / f"variant{list(VARIANTS).index(variant)}"

    def record(self) -> None:
        run(self.perfband, "update", self.tree("base"), PERFBAND_TESTS="alone|reference",
            PERFBAND_FORCE="1")
        # As if each variant were that build after an edit.
        kept = self.tree("base") / "perfband/references"
        for variant in list(VARIANTS)[1:]:
            link = self.tree(variant) / "perfband/references"
            link.unlink(missing_ok=True)
            link.symlink_to(kept)
        self.stored = self.medians("base")

    def plain_run(self, variant: str) -> Path:
        output = self.tree(variant) / "plain.json"
        run(self.tree(variant) / "plain", "--benchmark_repetitions=9", "--benchmark_min_time=0.005",
            f"--benchmark_out={output}")
        return output

    def medians(self, variant: str) -> dict[str, float]:
        rows = json.loads(self.plain_run(variant).read_text())["benchmarks"]
        return {row["run_name"]: row["real_time"] for row in rows
                if row.get("aggregate_name") == "median"}

    def by_median_band(self, variant: str) -> dict[str, str]:
        return {name: "regressed" if median > 1.05 * self.stored[name] else "pass"
                for name, median in self.medians(variant).items()}

    def by_compare_py(self, variant: str) -> dict[str, str]:
        """Regressed where the U test gives p < 0.05 and the median rose by over 5%."""
        dump = self.scratch / "compare.json"
        run("/usr/bin/python3", COMPARE_PY, "--dump_to_json", dump, "benchmarks",
            self.plain_run("base"), self.plain_run(variant))
        rows = {row["name"]: row for row in json.loads(dump.read_text())}
        return {name: "regressed" if row["utest"]["time_pvalue"] < 0.05
                and rows[f"{name}_median"]["measurements"][0]["time"] > 0.05 else "pass"
                for name, row in rows.items() if row["utest"]}

    def by_perfband(self, test: str, variant: str) -> dict[str, str]:
        pairing = None if test == "alone" else "reference" if "reference" in test else "paired"
        base = {None: "none", "reference": ""}.get(pairing, str(self.tree("base")))
        run(self.perfband, "run", self.tree(variant), test, check=False, PERFBAND_BASE=base)
        result = json.loads((self.tree(variant) / f"perfband/results/{test}.json").read_text())
        verdicts = {case["name"]: case["verdict"] for case in result["cases"]}
        took_one_round = 1 in {case["rounds"] for case in result["cases"]}
        is_identical = (test, variant) == ("reference", "identical")
        if ({case.get("pairing") for case in result["cases"]} != {pairing}
                or (pairing and took_one_round and not is_identical)):
            raise SystemExit(f"{test} was not paired as it should be with {variant}: {result}")
        if {"error", "new", "skipped"} & set(verdicts.values()):
            raise SystemExit(f"{test} did not judge {variant}: {result}")
        return verdicts

    def trial(self, mode: str, variant: str) -> dict[str, Any]:
        start = time.monotonic()
        if mode == "median band":
            verdicts = self.by_median_band(variant)
        elif mode == "compare.py":
            verdicts = self.by_compare_py(variant)
        else:
            verdicts = self.by_perfband(mode, variant)
        return {"mode": mode, "variant": variant, "verdicts": verdicts,
                "seconds": time.monotonic() - start}


def summary(trials: list[dict[str, Any]], variant: str) -> tuple[str, dict[str, int]]:
    """'Failed of judged', and the cases that got the wrong verdict. Unsteady is never a catch."""
    cases = [item for trial in trials for item in trial["verdicts"].items()]
    is_slower = variant not in NOT_SLOWER
    failing = ("regressed",) if is_slower else ("regressed", "unsteady")
    wrong: dict[str, int] = defaultdict(int)
    for name, verdict in cases:
        if (verdict in failing) != is_slower:
            wrong[name.split("/")[0] + (" (unsteady)" if verdict == "unsteady" else "")] += 1
    return f"{sum(verdict in failing for _, verdict in cases)} of {len(cases)}", wrong


def report(log: Path) -> None:
    trials = [json.loads(line) for line in log.read_text().splitlines()]
    print("| Mode | Build | Machine | Cases failed | Runs failed | Seconds a case (mean, median) "
          "| Wrong verdicts |\n|---|---|---|---|---|---|---|")
    for mode, variants in PLAN.items():
        for variant in variants:
            for condition in PLANS:
                chosen = [trial for trial in trials if (trial["mode"], trial["variant"],
                          trial["condition"]) == (mode, variant, condition)]
                if not chosen:
                    continue
                counts, wrong = summary(chosen, variant)
                red = sum(bool({"regressed", "unsteady"} & set(trial["verdicts"].values()))
                          for trial in chosen)
                seconds = [trial["seconds"] / len(trial["verdicts"]) for trial in chosen]
                print(f"| {mode} | {variant} | {condition} | {counts} | {red} of {len(chosen)} | "
                      f"{statistics.mean(seconds):.2f}, {statistics.median(seconds):.2f} | "
                      f"{', '.join(f'{name} {n}' for name, n in sorted(wrong.items()))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a finished build of perfband")
    parser.add_argument("--passes", type=int, default=4, help="each takes about ten minutes")
    parser.add_argument("--machines", nargs="+", choices=list(PLANS), default=list(PLANS))
    parser.add_argument("--modes", nargs="+", choices=list(PLAN), default=list(PLAN))
    parser.add_argument("--resume", action="store_true", help="add to the last run's counts")
    options = parser.parse_args()
    if "compare.py" in options.modes and not COMPARE_PY.exists():
        parser.error("compare.py is missing; install libbenchmark-tools and python3-scipy")

    scratch = options.build.resolve() / "gate-quality"
    bench = Bench(options.build, scratch)
    log = scratch / "trials.jsonl"
    with log.open("a" if options.resume else "w", buffering=1) as lines:
        for _ in range(options.passes):
            if {"reference", "whole_reference", "alone", "median band"} & set(options.modes):
                bench.record()
            for condition in options.machines:
                with machine(condition):
                    for mode in options.modes:
                        for variant, runs in PLANS[condition].get(mode, {}).items():
                            for _ in range(runs):
                                trial = {**bench.trial(mode, variant), "condition": condition}
                                print(json.dumps(trial), file=lines)
    report(log)


if __name__ == "__main__":
    main()
