#!/usr/bin/env python3
"""Replays a made-up SGEMM tuning history of 28 commits, and counts those that a static test fails.

The baselines are updated only after a failure. It fails unless both faults are caught, in at most
3 failures.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

START = {"NAIVE_GUARD": "0", "STAGED": "16", "STAGED_PADDING": "0", "STAGED_UNROLL": "1",
         "TILED_BLOCKS": "1", "COMPACT_RAGGED": "true", "HOST_ROUNDS": "0"}
HISTORY = [
    ("host code", "HOST_ROUNDS", "1"),
    ("retuning", "STAGED", "32"),
    ("harmless edit", "NAIVE_GUARD", "1"),
    ("host code", "HOST_ROUNDS", "2"),
    ("new kernel", "TILED", "64, 8, 4"),
    ("host code", "HOST_ROUNDS", "3"),
    ("retuning", "TILED", "64, 16, 4"),
    ("retuning", "TILED", "128, 8, 8"),
    ("harmless edit", "STAGED_PADDING", "4"),
    ("host code", "HOST_ROUNDS", "4"),
    ("fault: a bound that spills", "TILED_BLOCKS", "4"),
    ("its fix", "TILED_BLOCKS", "1"),
    ("host code", "HOST_ROUNDS", "5"),
    ("new kernel", "VECTORIZED", "128, 8, 8"),
    ("retuning", "VECTORIZED", "128, 16, 8"),
    ("host code", "HOST_ROUNDS", "6"),
    ("retuning", "VECTORIZED", "64, 16, 4"),
    ("retuning", "VECTORIZED", "64, 32, 8"),
    ("host code", "HOST_ROUNDS", "7"),
    ("unrolling", "STAGED_UNROLL", "4"),
    ("host code", "HOST_ROUNDS", "8"),
    ("fault: a new kernel with a stack", "COMPACT", "128, 8, 8"),
    ("its fix", "COMPACT_RAGGED", "false"),
    ("retuning", "COMPACT", "128, 16, 8"),
    ("host code", "HOST_ROUNDS", "9"),
    ("retuning", "COMPACT", "64, 16, 8"),
    ("retuning", "VECTORIZED", "128, 32, 8"),
    ("host code", "HOST_ROUNDS", "10"),
]
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(replay NONE)
find_package(perfband REQUIRED)
enable_testing()
add_library(sgemm UNKNOWN IMPORTED)
set_target_properties(sgemm PROPERTIES IMPORTED_LOCATION "${PROJECT_SOURCE_DIR}/sgemm.o")
add_perf_test(NAME sgemm KERNELS_OF sgemm %s)
"""


def replay(options: argparse.Namespace, folder: Path) -> list[str]:
    def run(*command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, cwd=folder, check=check, stdout=subprocess.PIPE, text=True)

    def build() -> None:
        (folder / "commit.h").write_text("".join(f"#define {k} {v}\n" for k, v in macros.items()))
        source = str(Path(__file__).resolve().with_name("kernel_sgemm.cu"))
        run(*options.nvcc.split(), "-arch=sm_86", "-include=commit.h", "-c", source, "-o=sgemm.o")

    macros = dict(START)
    update = ("cmake", "--build", "build", "--target", "update-baselines")
    (folder / "CMakeLists.txt").write_text(PROJECT % options.keywords)
    build()
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={options.prefix.resolve()}")
    run(*update)
    failed = []
    for number, (subject, macro, value) in enumerate(HISTORY, 1):
        macros[macro] = value
        build()
        test = run("ctest", "--test-dir", "build", "--output-on-failure", check=False)
        print(f"{number:2} {'FAILS' if test.returncode else 'passes':6} {subject}", flush=True)
        if test.returncode != 0:
            failed.append(subject)
            print(test.stdout if options.verbose else "", end="")
            run(*update)
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where perfband is installed")
    parser.add_argument("--keywords", default="LIMITS spills:0 stack_bytes:0")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--verbose", action="store_true", help="print each failure")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        failed = replay(options, Path(folder))
    caught = sum(subject.startswith("fault") for subject in failed)
    print(f"{len(failed)} of {len(HISTORY)} commits fail, and {caught} of the 2 faults")
    return 0 if caught == 2 and len(failed) <= 3 else 1


if __name__ == "__main__":
    sys.exit(main())
