#!/usr/bin/env python3
"""Models how long ci/gpu-check takes on a card: calls counted on the fake one, at assumed costs."""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "ci" / "gpu-check"
GROUPS = (("accuracy", "attribution", "cache", "graphs", "refusals", "records"), ("turns",),
          ("reference",), ("sharing",), ("gate",), ("turn-lengths",))
FLUSHES_A_BATCH = 4
# Seconds. A turn and a batch are the harness's own times, and the rest are guesses.
COSTS = {"turns": 0.012, "batches": 0.06, "allocations": 0.001, "nvml calls": 0.001}


def count_calls(build: Path, steps: tuple[str, ...]) -> Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "card").mkdir()
        env = {**os.environ, "LD_LIBRARY_PATH": str(build / "fake-cuda"),
               "FAKE_CUDA_STATE": str(scratch / "card"),
               "FAKE_CUDA_COUNTS": str(scratch / "counts")}
        command = [str(CHECK), str(scratch / "output"), f"--reuse={build}", "--seconds=3000"]
        done = subprocess.run(command + [f"--step={step}" for step in steps], env=env,
                              capture_output=True, text=True)
        if done.returncode != 0:  # A step that broke off made too few calls.
            raise SystemExit(done.stdout)
        total: Counter[str] = Counter()
        for line in (scratch / "counts").read_text(encoding="utf-8").splitlines():
            calls = Counter(json.loads(line))
            kind = "turns" if calls["taking turns"] else "batches"
            total += calls + Counter({kind: calls["cupti flushes"] // FLUSHES_A_BATCH})
        return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build of perfband with its tests")
    parser.add_argument("--start-up", type=float, default=1, metavar="SECONDS",
                        help="what a process with CUDA costs (default: %(default)s)")
    arguments = parser.parse_args()
    costs = {**COSTS, "contexts": arguments.start_up}
    print("| Steps | Processes | Turns | Batches | Seconds |\n|---|--:|--:|--:|--:|")
    for steps in GROUPS:
        calls = count_calls(arguments.build.resolve(), steps)
        seconds = sum(calls[name] * cost for name, cost in costs.items())
        print(f"| {', '.join(steps)} | {calls['contexts']} | {calls['turns']} | "
              f"{calls['batches']} | {seconds:.0f} |", flush=True)


if __name__ == "__main__":
    main()
