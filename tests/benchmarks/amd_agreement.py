#!/usr/bin/env python3
"""Checks every figure that `perfband show` gives for AMD code against LLVM's tools.

Resources come from llvm-readelf and instructions from llvm-objdump. A .hip source is compiled for
each of --targets, and then the compiler's remarks also give the occupancy. perfband's names are not
LLVM's, so a code object's kernels are matched by their figures, all of which must be equal.
"""

import argparse
import json
import random
import re
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import yaml  # type: ignore[import]

NOTES = {"registers": ".vgpr_count", "scalar_registers": ".sgpr_count",
         "spills": ".vgpr_spill_count", "stack_bytes": ".private_segment_fixed_size",
         "shared_bytes": ".group_segment_fixed_size", "warp_threads": ".wavefront_size"}
KINDS = {
    "fp64_ops": r"v_(add|mul|fmac?|min|max|cmpx?_(?!class)\w+)_f64|v_mfma_f64",
    "tensor_ops": r"v_(mfma|smfmac|wmma)",
    "async_copies": r"(global|buffer)_load(_lds|.* lds$)",
    "global_loads": r"(global|flat|buffer)_load_(?!.*format)",
    "global_stores": r"(global|flat|buffer)_store_(?!.*format)",
    "integer_divisions": r"v_rcp_iflag_f32|v_(?!dual).* wide$",
    "scalar_loads": r"s_load_(dword|b)"}
WIDTHS = {"byte": 8, "short": 16, "dword": 32, "dwordx2": 64, "dwordx3": 96, "dwordx4": 128}
Figures = dict[str, int]


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def bits_of(line: str) -> int:
    width = re.search(r"(byte|short|dword(?:x\d)?)|_[bui](\d+)\b", line.split()[0])
    assert width, line
    return WIDTHS[width[1]] if width[1] else int(width[2])


def functions_in(path: Path, llvm: str) -> dict[int, tuple[int, str, Counter[str], set[int]]]:
    """By address: the size, the name, the instructions, and the addresses that it computes."""
    symbols = re.findall(r"(\w{16}) +(\d+) FUNC +\w+ +\w+ +\d+ (\S+)",
                         output(f"llvm-readelf{llvm}", "-sW", path))
    found: dict[int, tuple[int, str, Counter[str], set[int]]] = {
        int(address, 16): (int(size), name, Counter(), set()) for address, size, name in symbols}
    start, previous = 0, ""
    listing = output(f"llvm-objdump{llvm}", "-d", path)
    for line, digits in re.findall(r"^\t(.*?) *// (\w+):", listing, re.MULTILINE):
        address = int(digits, 16)
        start = address if address in found else start
        if start and address < start + found[start][0]:
            mark = " lds" if " lds" in line else " wide" if "0x5f7ffffc" in line else ""
            found[start][2][line.split()[0] + mark] += 1
            if previous.startswith("s_getpc") and line.startswith("s_add_u32"):
                found[start][3].add((address + int(line.split()[-1], 0)) % 2**32)
        previous = line
    return found


def from_llvm(path: Path, llvm: str, occupancy: dict[str, int]) -> Iterator[Figures]:
    notes = output(f"llvm-readelf{llvm}", "--notes", path)
    metadata = yaml.load(notes[notes.index("---"):notes.index("\n...")], yaml.CSafeLoader)
    functions = functions_in(path, llvm)
    addresses = {function[1]: address for address, function in functions.items()}
    for kernel in metadata["amdhsa.kernels"]:
        figures = {metric: kernel[key] for metric, key in NOTES.items()}
        reached = [addresses[kernel[".name"]]]
        for address in reached:
            reached += (functions[address][3] & set(functions)) - set(reached)
        held = sum((functions[address][2] for address in reached), Counter[str]())
        if figures["stack_bytes"] and re.search("gfx(90|10)", metadata["amdhsa.target"]):
            held = Counter({name: held[name] for name in held if not name.startswith("buffer_")})
        figures["code_bytes"] = sum(functions[address][0] for address in reached)
        for metric, kind in KINDS.items():
            figures[metric] = sum(count for name, count in held.items() if re.match(kind, name))
        for access in ("load", "store"):
            widths = [bits_of(name) for name in held.elements()
                      if re.match(KINDS[f"global_{access}s"], name)]
            figures[f"{access}_bits"] = max(widths, default=0)
            figures[f"widest_{access}s"] = widths.count(max(widths, default=0))
        if occupancy:
            # The remark gives the waves of one of four SIMDs, and does not round to whole blocks.
            block = kernel[".max_flat_workgroup_size"] // kernel[".wavefront_size"]
            figures["warps_per_sm"] = 4 * occupancy[kernel[".name"]] // block * block
        yield figures


def code_objects(binary: Path, llvm: str, folder: Path) -> Iterator[Path]:
    section = folder / "section"
    output(f"llvm-objcopy{llvm}", "--only-section=.hip_fatbin", "-Obinary", binary, section)
    content = section.read_bytes()
    for bundle in re.finditer(b"__CLANG_OFFLOAD_BUNDLE__", content):
        at = bundle.end() + 8
        for _ in range(struct.unpack_from("<Q", content, bundle.end())[0]):
            offset, size, id_size = struct.unpack_from("<3Q", content, at)
            at += 24 + id_size
            code = content[bundle.start() + offset:bundle.start() + offset + size]
            if b".symbol" in code:
                (folder / f"{at}.co").write_bytes(code)
                yield folder / f"{at}.co"


def compiled(source: Path, target: str, llvm: str, folder: Path) -> tuple[Path, dict[str, int]]:
    """A target that ends in /64 is compiled for waves of 64 lanes."""
    path = folder / f"{target.replace('/', '_')}.co"
    remarks = subprocess.run(
        [f"clang++{llvm}", "-xhip", "-nogpuinc", "-nogpulib", "-O2", "--offload-device-only",
         "--no-gpu-bundle-output", f"--offload-arch={target.split('/')[0]}", source, "-o", path,
         "-Rpass-analysis=kernel-resource-usage",
         *["-mwavefrontsize64", "-DWAVE64"] * target.endswith("/64")],
        check=True, text=True, stderr=subprocess.PIPE).stderr
    waves = re.findall(r"(?s)Function Name: (\S+)(?:(?!Function Name).)*?SIMD\]: (\d+)", remarks)
    return path, {name: int(count) for name, count in waves}


def check(source: Path, options: argparse.Namespace, folder: Path) -> bool:
    objects: list[tuple[Path, dict[str, int]]]
    if source.suffix == ".hip":
        objects = [compiled(source, target, options.llvm, folder) for target in options.targets]
    elif source.is_dir():
        objects = [(path, {}) for path in source.rglob("*.hsaco")]
    else:
        objects = [(path, {}) for path in code_objects(source, options.llvm, folder)]
    random.Random(1).shuffle(objects)
    counts: Counter[str] = Counter()
    targets = set()
    for path, occupancy in objects:
        if counts["bytes"] + path.stat().st_size > options.sample * 1e6:
            continue
        counts["bytes"] += path.stat().st_size
        cases = json.loads(output(options.perfband, "show", "--json", path))["cases"]
        target = cases[0]["name"].rsplit("[")[-1][:-1]
        is_decoded = "fp64_ops" in cases[0]["metrics"]
        targets.add(target if is_decoded else f"({target})")
        expected = list(from_llvm(path, options.llvm, occupancy))
        metrics = [metric for metric in expected[0] if is_decoded or metric in NOTES or
                   metric == "warps_per_sm"]
        theirs = Counter(tuple(figures[metric] for metric in metrics) for figures in expected)
        ours = Counter(tuple(int(case["metrics"].get(metric, -1)) for metric in metrics)
                       for case in cases)
        counts.update(kernels=max(len(cases), len(expected)), agree=sum((ours & theirs).values()))
        counts.update(kind for each in expected for kind in KINDS if is_decoded and each[kind])
        for side, alone in (("LLVM", theirs - ours), ("perfband", ours - theirs)):
            for row in list(alone)[:3]:
                print(f"  only {side}: {target} {dict(zip(metrics, row))}")
    print(f"{source}: {counts['agree']} of {counts['kernels']} kernels agree, on",
          *sorted(targets), "(resources only, where in brackets)")
    print("  kernels with", ", ".join(f"{kind}: {counts[kind]}" for kind in KINDS))
    return 0 < counts["agree"] == counts["kernels"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--perfband", default="build/bin/perfband")
    parser.add_argument("--llvm", default="-19", help="what the names of LLVM's tools end in")
    parser.add_argument("--targets", type=lambda text: text.split(","),
                        default=["gfx90a", "gfx942", "gfx1030", "gfx1100"])
    parser.add_argument("--sample", type=float, default=float("inf"), metavar="MB",
                        help="read a random part of each library, of at most this size")
    parser.add_argument("inputs", nargs="+", type=Path,
                        help="uncompressed libraries, .hip sources, or folders of .hsaco files")
    options = parser.parse_args()
    agreed = []
    for source in options.inputs:
        with tempfile.TemporaryDirectory() as folder:
            agreed.append(check(source, options, Path(folder)))
    return 0 if all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main())
