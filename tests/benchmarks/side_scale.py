#!/usr/bin/env python3
"""Measures an unchanged run whose program reads many files, or a large one: side_scale.py PREFIX"""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

RUNS = 5
FILES = 20_000
PROGRAM = r"""
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
int main(int count, char** words) {
  DIR* folder = opendir(words[1]);
  char byte;
  for (struct dirent* entry; (entry = readdir(folder));) {
    if (entry->d_name[0] == '.') continue;
    const int file = openat(dirfd(folder), entry->d_name, O_RDONLY);
    if (read(file, &byte, 1) == 0) return 1;
    close(file);
  }
  puts("[{\"name\": \"a\", \"unit\": \"us\", \"value\": 10}]");
}
"""
LISTS = """cmake_minimum_required(VERSION 3.25)
project(scale C)
find_package(perfband REQUIRED)
enable_testing()
add_executable(bench bench.c)
add_perf_test(NAME t TARGET bench FORMAT custom ARGS ${PROJECT_SOURCE_DIR}/data)
"""


def run(*command: object) -> tuple[str, float, float]:
    """Its output, and the CPU seconds and peak megabytes of it and its children."""
    done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *map(str, command)],
                          capture_output=True, text=True, check=True)
    user, system, kibibytes = map(float, done.stderr.split()[-3:])
    return done.stdout, user + system, kibibytes * 1024 / 1e6


def many_files(data: Path) -> None:
    for index in range(FILES):
        (data / str(index)).write_text(f"{index}\n" * 100)


def large_file(data: Path) -> None:
    with (data / "weights").open("wb") as file:
        for _ in range(1000):
            file.write(os.urandom(10**6))


def measure(prefix: Path, title: str, fill: Callable[[Path], None]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        source, build = Path(folder, "source"), Path(folder, "build")
        (source / "data").mkdir(parents=True)
        (source / "bench.c").write_text(PROGRAM)
        (source / "CMakeLists.txt").write_text(LISTS)
        fill(source / "data")
        run("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}",
            "-DCMAKE_BUILD_TYPE=Release")
        run("cmake", "--build", build)
        _, update_seconds, update_memory = run(prefix / "bin/perfband", "update", build)
        runs = []
        for _ in range(RUNS):
            for file in (source / "data").iterdir():
                file.chmod(file.stat().st_mode)  # So that every file has to be hashed again.
            runs.append(run(prefix / "bin/perfband", "run", build, "t"))
            if "its files are the same" not in runs[-1][0]:
                sys.exit(f"it was not found to be unchanged:\n{runs[-1][0]}")
    seconds = statistics.median(seconds for _, seconds, _ in runs)
    memory = max(memory for _, _, memory in runs)
    print(f"{title}: a run takes {seconds:.2f} CPU s and {memory:.0f} MB; the update took "
          f"{update_seconds:.1f} CPU s and {update_memory:.0f} MB")
    return seconds, max(memory, update_memory)


def main(prefix: Path) -> int:
    seconds, _ = measure(prefix, f"{FILES:,} files", many_files)
    _, memory = measure(prefix, "One file of 1 GB", large_file)
    return 0 if seconds < 1.5 and memory < 100 else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
