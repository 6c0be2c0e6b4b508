#!/usr/bin/env python3
"""Times `perfband show` on a library of 1,000 kernels, and against cuobjdump on large libraries.

Fails unless the first takes under 1 s, and each other takes no longer than cuobjdump, in under
100 MB or, for a larger library, half its size. With --llvm the libraries are AMD's, the rival is
LLVM's tools, which extract each code object and print its notes, and the limit is 200 MB.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

from amd_agreement import code_objects

THOUSAND_KERNELS = """
template <int n> __global__ void scale(float* p) { p[threadIdx.x] = p[threadIdx.x + n] * n; }
""" + "".join(f"template __global__ void scale<{n}>(float*);\n" for n in range(1000))


def run_once(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak resident megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{command} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def measure(commands: list[list[str]], rounds: int) -> list[tuple[float, float]]:
    """Each command's median time and largest peak, with the commands taking turns."""
    runs = [[run_once(command) for command in commands] for _ in range(rounds)]
    return [(statistics.median(seconds for seconds, _ in own), max(peak for _, peak in own))
            for own in zip(*runs)]


def read_thousand(perfband: str, nvcc: str, rounds: int) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(folder, "many.cu"), str(Path(folder, "libmany.so"))
        source.write_text(THOUSAND_KERNELS)
        subprocess.run([nvcc, "-arch=sm_90", "-shared", "-Xcompiler=-fPIC", source, "-o", library],
                       check=True)
        cases = json.loads(subprocess.check_output([perfband, "show", "--json", library]))["cases"]
        [(seconds, _)] = measure([[perfband, "show", library]], rounds)
    print(f"{len(cases)} kernels: {seconds:.3f} s")
    return len(cases) == 1000 and seconds < 1


def read_large(perfband: str, cuobjdump: str, library: str, rounds: int) -> bool:
    commands = [[perfband, "show", library], [cuobjdump, "-res-usage", library]]
    ours, theirs = measure(commands, rounds)
    print(f"{library}: perfband {ours[0]:.2f} s, {ours[1]:.0f} MB; "
          f"cuobjdump {theirs[0]:.2f} s, {theirs[1]:.0f} MB")
    return ours[0] <= theirs[0] and ours[1] < max(100, os.path.getsize(library) / 2e6)


def print_amd_notes(library: str, llvm: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        objects = list(code_objects(Path(library), llvm, Path(folder)))
        subprocess.run([f"llvm-readelf{llvm}", "--notes", *objects], check=True,
                       stdout=subprocess.DEVNULL)


def read_large_amd(perfband: str, llvm: str, library: str, rounds: int) -> bool:
    [ours] = measure([[perfband, "show", library]], rounds)
    theirs = statistics.median(timeit.repeat(lambda: print_amd_notes(library, llvm), number=1,
                                             repeat=rounds))
    print(f"{library}: perfband {ours[0]:.2f} s, {ours[1]:.0f} MB; LLVM {theirs:.2f} s")
    return ours[0] <= theirs and ours[1] < 200


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perfband", default="build/bin/perfband")
    parser.add_argument("--cuobjdump", default="cuobjdump")
    parser.add_argument("--llvm", help="what the names of LLVM's tools end in, such as -19")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("libraries", nargs="*", help="without any, the 1,000 kernels are timed")
    options = parser.parse_args()
    read = read_large_amd if options.llvm else read_large
    met = [read(options.perfband, options.llvm or options.cuobjdump, library, options.rounds)
           for library in options.libraries]
    return 0 if all(met or [read_thousand(options.perfband, options.nvcc, options.rounds)]) else 1


if __name__ == "__main__":
    sys.exit(main())
