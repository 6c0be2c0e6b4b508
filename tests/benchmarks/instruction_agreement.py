#!/usr/bin/env python3
"""Checks the instructions that `perfband show` counts against `cuobjdump -sass`.

Each binary is split into its cubins, which must not be separably compiled. perfband's names are not
cuobjdump's, so a cubin's kernels are matched by their figures, all of which must be equal.
"""

import argparse
import gzip
import hashlib
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

METRICS = ("fp64_ops", "tensor_ops", "async_copies", "global_loads", "global_stores", "load_bits",
           "store_bits", "group_tensor_ops", "tensor_batch", "integer_divisions",
           "dependent_launch_ops", "readonly_loads", "loop_readonly_loads", "widest_loads",
           "widest_stores")
MNEMONIC = re.compile(r"\*/ +(?:@\S+ )?([A-Z][\w.]*)")
FP64 = re.compile(r"D(ADD|MUL|FMA|SETP|MNMX|MMA)\b")
TENSOR = re.compile(r"\w*MMA\b")
WARPGROUP = re.compile(r"\wGMMA\b")
GROUP_TENSOR = re.compile(r"(\wG|UTC\w)MMA\b")
ASYNC = re.compile(r"(LDGSTS|UTMA(LDG|STG|REDG)|UBLK(CP|RED))\b")
LOAD = re.compile(r"(LDG?|LDGSTS|UTMALDG|UBLKCP\.S\.G)\b")
STORE = re.compile(r"(STG?|UTMA(STG|REDG)|UBLK(CP|RED)\.G)\b")
DIVISION = re.compile(r"U?I2F\b.*\.RP")
DEPENDENT = re.compile(r"ACQBULK|PREEXIT")
READONLY = re.compile(r"LDG\.\S*CONSTANT(?:\.SYS)?(?!\S)")
BRANCH = re.compile(r"/\*(\w+)\*/ +(?:@\S+ )?BRA\b[^;]*0x(\w+) *;")
Figures = tuple[int, ...]


def bits_of(mnemonic: str) -> int:
    if mnemonic.startswith("U"):
        return 128
    width = re.search(r"\.[US]?(\d+)\b", mnemonic)
    return int(width[1]) if width else 32


def figures_of(listing: str) -> Figures:
    held = Counter(MNEMONIC.findall(listing))
    counts = [sum(count for name, count in held.items() if kind.match(name))
              for kind in (FP64, TENSOR, ASYNC, LOAD, STORE)]
    widths = [max((bits_of(name) for name in held if kind.match(name)), default=0)
              for kind in (LOAD, STORE)]
    group = sum(count for name, count in held.items() if GROUP_TENSOR.match(name))
    batch = max(len(WARPGROUP.findall(part)) for part in listing.split("WARPGROUP.DEPBAR"))
    kinds = [sum(count for name, count in held.items() if kind.match(name))
             for kind in (DIVISION, DEPENDENT, READONLY)]
    branches = [(int(target, 16), int(at, 16)) for at, target in BRANCH.findall(listing)]
    in_loops = sum(any(start <= int(at, 16) <= end for start, end in branches)
                   for at in re.findall(r"/\*(\w+)\*/ +(?:@\S+ )?" + READONLY.pattern, listing))
    widest = [sum(count for name, count in held.items()
                  if kind.match(name) and bits_of(name) == bits)
              for kind, bits in zip((LOAD, STORE), widths)]
    return (*counts, *widths, group, batch, *kinds, in_loops, *widest)


def from_cuobjdump(cuobjdump: str, cubin: Path, cache: Path) -> Counter[Figures]:
    kept = cache / (hashlib.sha256(cubin.read_bytes()).hexdigest() + ".sass.gz")
    if not kept.exists():
        kept.write_bytes(gzip.compress(subprocess.check_output([cuobjdump, "-sass", cubin]), 1))
    functions = gzip.decompress(kept.read_bytes()).decode().split("Function : ")[1:]
    return Counter(map(figures_of, functions))


def from_perfband(perfband: str, cubin: Path) -> Counter[Figures]:
    cases = json.loads(subprocess.check_output([perfband, "show", "--json", cubin]))["cases"]
    return Counter(tuple(int(case["metrics"].get(metric, -1)) for metric in METRICS)
                   for case in cases)


def is_whole_program(cubin: bytes) -> bool:
    executable = 2
    return cubin[16] == executable and b".text." in cubin


def sample(cubins: list[Path], megabytes: float) -> Iterator[tuple[str, Path]]:
    """Cubins in a seeded random order, each while it fits its architecture's share."""
    used: defaultdict[str, int] = defaultdict(int)
    random.Random(1).shuffle(cubins)
    for cubin in cubins:
        architecture, size = cubin.suffixes[-2][1:], cubin.stat().st_size
        if used[architecture] + size <= megabytes * 1e6 and is_whole_program(cubin.read_bytes()):
            used[architecture] += size
            yield architecture, cubin


def check(binary: Path, options: argparse.Namespace, folder: Path) -> bool:
    subprocess.run([options.cuobjdump, "-xelf", "all", binary.resolve()], cwd=folder, check=True,
                   stdout=subprocess.DEVNULL)
    kernels: Counter[Figures] = Counter()
    architectures, agreeing, extra = set(), 0, 0
    for architecture, cubin in sample(sorted(folder.glob("*.cubin")), options.sample):
        theirs = from_cuobjdump(options.cuobjdump, cubin, options.cache or folder)
        ours = from_perfband(options.perfband, cubin)
        kernels += theirs
        architectures.add(architecture)
        agreeing += sum((ours & theirs).values())
        extra += sum((ours - theirs).values())
        for side, alone in (("cuobjdump", theirs - ours), ("perfband", ours - theirs)):
            for figures in list(alone)[:3]:
                print(f"  only {side}: {cubin.name} {dict(zip(METRICS, figures))}")
    print(f"{binary}: {agreeing} of {sum(kernels.values())} kernels agree, on "
          f"{' '.join(sorted(architectures))}")
    for index, metric in enumerate(METRICS):
        print(f"  {metric}: {sum(figures[index] * count for figures, count in kernels.items())} in "
              f"{sum(count for figures, count in kernels.items() if figures[index])} kernels")
    return 0 < agreeing == sum(kernels.values()) and extra == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perfband", default="build/bin/perfband")
    parser.add_argument("--cuobjdump", default="cuobjdump")
    parser.add_argument("--sample", type=float, default=float("inf"), metavar="MB",
                        help="read at most this much of each architecture")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the disassembly")
    parser.add_argument("binaries", nargs="+", type=Path)
    options = parser.parse_args()
    if options.cache:
        options.cache.mkdir(parents=True, exist_ok=True)
    agreed = []
    for binary in options.binaries:
        with tempfile.TemporaryDirectory() as folder:
            agreed.append(check(binary, options, Path(folder)))
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
