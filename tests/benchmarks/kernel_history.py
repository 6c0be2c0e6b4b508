#!/usr/bin/env python3
"""Replays a real project's commits under a static test, as they were made and undone.

For each commit, the sources that it changes are compiled before and after it. The test is recorded
on one side and run on the other, both ways round. One line of JSON a commit goes to the output.
With --labels, the counts of worthwhile failures and of caught speed-ups follow on standard error.
"""

import argparse
import csv
import json
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(replay NONE)
find_package(perfband REQUIRED)
enable_testing()
add_perf_test(NAME kernels KERNELS_OF "${PROJECT_SOURCE_DIR}/code" %s)
"""
Row = dict[str, Any]


def git(options: argparse.Namespace, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", options.repository, *arguments], check=True,
                          stdout=subprocess.PIPE).stdout


def commits(options: argparse.Namespace) -> list[Row]:
    log = git(options, "log", "--no-merges", "--reverse", "--no-renames", "--name-only",
              "--abbrev=8", "--format=%x00%h %s", options.range).decode(errors="replace")
    found = []
    for entry in log.split("\0")[1:]:
        heading, *files = entry.strip().splitlines()
        commit, _, subject = heading.partition(" ")
        sources = [name for name in files if re.search(options.sources, name)]
        if 0 < len(sources) <= options.most_sources:
            found.append({"commit": commit, "subject": subject,
                          "sources": [options.source] if options.source else sources})
    return found


def compile_side(options: argparse.Namespace, revision: str, sources: list[str], out: Path) -> bool:
    """A source that this side lacks is left out. The outcome is kept, failures too."""
    log = out.with_suffix(".log")
    if log.exists():
        return out.exists()
    errors = ""
    with tempfile.TemporaryDirectory() as scratch:
        tree, made = Path(scratch, "tree"), Path(scratch, "made")
        tree.mkdir()
        made.mkdir()
        subprocess.run(["tar", "-xC", tree], check=True,
                       input=git(options, "archive", revision, *options.paths))
        for source in filter(lambda name: (tree / name).exists(), sources):
            result = subprocess.run(
                ["sh", "-c", f"ulimit -t {options.seconds}; {options.compile}", "sh", source,
                 made / (Path(source).stem + ".cubin")], cwd=tree, capture_output=True, text=True)
            if result.returncode != 0:
                errors += f"{source}: status {result.returncode}\n{result.stderr}"
                break
        out.parent.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(out, ignore_errors=True)  # Left by a run that was stopped.
        if not errors:
            shutil.move(made, out)
    log.write_text(errors)
    return not errors


def compile_commit(options: argparse.Namespace, row: Row) -> bool:
    folder = options.cache / row["commit"]
    return (compile_side(options, row["commit"], row["sources"], folder / "after") and
            compile_side(options, row["commit"] + "^", row["sources"], folder / "before"))


class Gate:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        prefix = options.prefix.resolve()
        self.folder, self.perfband = folder, prefix / "bin/perfband"
        (folder / "code").mkdir()
        (folder / "CMakeLists.txt").write_text(PROJECT % options.keywords)
        self.run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}").check_returncode()

    def run(self, *command: str | Path) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(command, cwd=self.folder, capture_output=True)

    def place(self, code: Path) -> None:
        shutil.rmtree(self.folder / "code")
        shutil.copytree(code, self.folder / "code")

    def judge(self, old: Path, new: Path) -> Row | None:
        """None if a side has no kernels."""
        shutil.rmtree(self.folder / "baselines", ignore_errors=True)
        self.place(old)
        if self.run("cmake", "--build", "build", "--target", "update-baselines").returncode:
            return None
        self.place(new)
        failed = self.run("ctest", "--test-dir", "build").returncode
        result = json.loads(next(self.folder.glob("build/perfband/results/*.json")).read_text())
        if not result["cases"]:
            return None
        found = [f"{case['name']}: {check['metric']} {check.get('baseline')} -> {check['measured']}"
                 for case in result["cases"] for check in case.get("checks", [])
                 if check["verdict"] == "regressed"]
        report = self.run(self.perfband, "report", "build").stdout
        return {"failures": (found or [result["verdict"]]) if failed else [],
                "noted": b"Changed kernels that pass" in report}


def machine_code(folder: Path) -> set[bytes]:
    """The contents of the cubins' executable sections."""
    found = set()
    for content in map(Path.read_bytes, folder.iterdir()):
        table, count = struct.unpack_from("<Q12xH", content, 40)
        for at in range(table, table + 64 * count, 64):
            flags, offset, size = struct.unpack_from("<8xQ8xQQ", content, at)
            if flags & 4:
                found.add(content[offset:offset + size])
    return found


def summarise(rows: list[Row], labels: dict[str, dict[str, str]]) -> None:
    count: Counter[str] = Counter()
    for row in rows:
        label = labels.get(row["commit"], {})
        count["commits"] += 1
        count["commits that change or replace a kernel"] += row["changed"]
        if row["made"]["failures"]:
            count["commits that fail"] += 1
            count[f"commits that fail, worth stopping for: {label.get('worth') or '?'}"] += 1
        elif row["made"]["noted"]:
            count["commits that pass with a note"] += 1
        if label.get("speedup") == "yes" and row["changed"]:
            undone = row["undone"]
            outcome = "fail" if undone["failures"] else "are noted" if undone["noted"] else "pass"
            count["speed-ups"] += 1
            count[f"speed-ups that {outcome} when undone"] += 1
            count["speed-ups that fail as made"] += bool(row["made"]["failures"])
    for what, number in sorted(count.items()):
        print(f"{number:4} {what}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where perfband is installed")
    parser.add_argument("repository")
    parser.add_argument("range", help="such as v1.0..main")
    parser.add_argument("--sources", required=True, help="a regex for the files that count")
    parser.add_argument("--source", help="compile this file, whichever of those has changed")
    parser.add_argument("--paths", nargs="+", default=[], help="check out only these folders")
    parser.add_argument("--compile", required=True, help="a shell command that compiles $1 to $2")
    parser.add_argument("--cache", type=Path, required=True, help="keeps the compiled code")
    parser.add_argument("--most-sources", type=int, default=4, help="skip larger commits")
    parser.add_argument("--seconds", type=int, default=60, help="skip what takes more CPU time")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keywords", default="LIMITS spills:0 stack_bytes:0")
    parser.add_argument("--labels", type=Path, help="CSV with the columns commit, speedup, worth")
    options = parser.parse_args()
    options.cache = options.cache.resolve()

    found = commits(options)
    with ThreadPoolExecutor(options.jobs) as pool:
        built = list(pool.map(lambda row: compile_commit(options, row), found))
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        gate = Gate(options, Path(scratch))
        for row in (row for row, is_built in zip(found, built) if is_built):
            before, after = (options.cache / row["commit"] / side for side in ("before", "after"))
            row.update(made=gate.judge(before, after), undone=gate.judge(after, before),
                       changed=not machine_code(before) <= machine_code(after))
            if row["made"] is not None and row["undone"] is not None:
                rows.append(row)
                print(json.dumps(row), flush=True)
    print(f"Of {len(found)} commits, {built.count(False)} did not compile, and "
          f"{sum(built) - len(rows)} had no kernels on one side.", file=sys.stderr)
    lines = options.labels.read_text().splitlines() if options.labels else []
    summarise(rows, {label["commit"]: label for label in csv.DictReader(lines)})


if __name__ == "__main__":
    main()
