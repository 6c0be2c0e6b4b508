"""The CPU seconds that add_subdirectory(perfband) adds to a cold build: cold_build.py CHECKOUT...

Several checkouts are built at the same time, each with one job, so that they share the noise.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path


def start_build(checkout: Path, folder: Path) -> subprocess.Popen[bytes]:
    folder.mkdir()
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user CXX)\n"
        f"add_subdirectory([[{checkout}]] perfband)\n")
    subprocess.run(["cmake", "-S", folder, "-B", folder / "build", "-DCMAKE_BUILD_TYPE=Release",
                    "-DCMAKE_CXX_COMPILER_LAUNCHER=", "--log-level=WARNING"], check=True)
    return subprocess.Popen(["cmake", "--build", folder / "build", "--parallel", "1"],
                            stdout=subprocess.DEVNULL)


def main(checkouts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        builds = [start_build(Path(checkout).resolve(), Path(scratch, str(index)))
                  for index, checkout in enumerate(checkouts)]
        for checkout, build in zip(checkouts, builds):
            _, status, usage = os.wait4(build.pid, 0)
            if status != 0:
                sys.exit(f"{checkout} did not build")
            print(f"{checkout}: {usage.ru_utime + usage.ru_stime:.0f} CPU seconds, and "
                  f"{usage.ru_maxrss / 1e6:.1f} GB for the largest unit")


if __name__ == "__main__":
    main(sys.argv[1:] or [str(Path(__file__).parents[2])])
