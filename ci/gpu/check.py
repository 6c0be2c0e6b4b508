"""Runs every step, whatever becomes of the others, and leaves a table and an archive."""

import argparse
import ctypes
import shutil
import signal
import sys
import tarfile
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Optional

from . import gate_quality, perf_tests, sharing, timers, turns, vulkan
from .session import Gpu, Outcome, OutOfTime, Session, StepFailure

# The most telling for their time come first, since the time may run out.
STEPS: dict[str, Callable[[Session], None]] = {
    "build": perf_tests.build,
    "install": perf_tests.install,
    "perf-tests": perf_tests.record_and_pass,
    "accuracy": timers.accuracy,
    "attribution": timers.attribution,
    "cache": timers.cache,
    "graphs": timers.graphs,
    "refusals": timers.refusals,
    "records": timers.records,
    "turns": turns.turns,
    "reference": gate_quality.kept_reference,
    "vulkan": vulkan.vulkan,
    "sharing": sharing.sharing,
    "sanitizer": perf_tests.sanitize,
    "gate": gate_quality.gate_quality,
    "turn-lengths": turns.turn_lengths,
}
PREPARATIONS = ("build", "install")
# A build made elsewhere records into its own baseline folder, which is not this script's to change.
NEED_OWN_BUILD = ("build", "perf-tests", "vulkan")
ARCHIVE = "gpu-check.tar.gz"
COMPUTE_MODE, CAPABILITY_MAJOR, CAPABILITY_MINOR = 20, 75, 76  # From CUdevice_attribute.


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="ci/gpu-check",
                                     description="Checks perfband's GPU timing on real hardware.")
    parser.add_argument("output", nargs="?", type=Path, default=Path("gpu-check-output"),
                        help=f"folder for summary.md, baselines and {ARCHIVE} "
                        "(default: %(default)s)")
    parser.add_argument("--quick", action="store_true", help="run only a few small cases")
    parser.add_argument("--seconds", type=float, default=1200,
                        help="time after which steps are cut short (default: %(default)s)")
    parser.add_argument("--step", action="append", choices=STEPS, metavar="NAME",
                        help="after the build, run only this step; may be repeated")
    parser.add_argument("--reuse", type=Path, metavar="BUILD",
                        help="take the programs from this build of perfband, and record nothing")
    return parser.parse_args()


def find_gpu() -> Optional[Gpu]:
    """Device 0. This makes no context, so NVML does not count this process."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    device, mode, major, minor = (ctypes.c_int() for _ in range(4))
    name = ctypes.create_string_buffer(256)
    if (driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(device), 0)
            or driver.cuDeviceGetName(name, len(name), device)
            or driver.cuDeviceGetAttribute(ctypes.byref(mode), COMPUTE_MODE, device)
            or driver.cuDeviceGetAttribute(ctypes.byref(major), CAPABILITY_MAJOR, device)
            or driver.cuDeviceGetAttribute(ctypes.byref(minor), CAPABILITY_MINOR, device)):
        return None
    return Gpu(name.value.decode(), f"{major.value}{minor.value}", mode.value == 0)


def run_step(session: Session, name: str) -> None:
    session.step = name
    print(f"gpu-check: {name}, with {max(0, session.seconds_left()):.0f} s left",
          file=sys.stderr, flush=True)
    try:
        STEPS[name](session)
    except KeyboardInterrupt:  # What is known so far is still written.
        session.deadline = 0
        session.report(name, "interrupted", met=False, otherwise=Outcome.UNFINISHED)
    except OutOfTime as end:
        session.report(name, str(end), met=False, otherwise=Outcome.UNFINISHED)
    except Exception as failure:  # A GPU is seldom at hand, so not even a bug here ends the run.
        with open(session.output / "logs" / f"{name}.log", "a", encoding="utf-8") as log:
            traceback.print_exc(file=log)
        cause = str(failure) if isinstance(failure, StepFailure) else repr(failure)
        session.report(name, f"{cause}; see logs/{name}.log", met=False)


def summary(session: Session, heading: str) -> str:
    rows = [("Check", "Result", "Target", "Met")]
    rows += [(finding.check, finding.result.replace("|", "\\|"), finding.target,
              finding.outcome.value) for finding in session.findings]
    widths = [min(34, max(len(row[column]) for row in rows)) for column in range(4)]
    lines = ["| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows]
    lines.insert(1, "|" + "|".join("-" * (width + 2) for width in widths) + "|")
    return "\n".join([heading, "", *lines, ""])


def main() -> int:
    arguments = parse_arguments()
    gpu = find_gpu()
    if gpu is None:
        print("gpu-check: this machine has no usable NVIDIA GPU, so nothing was checked",
              file=sys.stderr)
        return 2
    try:
        arguments.output.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=arguments.output).close()
    except OSError as error:
        print(f"gpu-check: cannot write to {arguments.output}: {error.strerror}; name another "
              "output folder", file=sys.stderr)
        return 2
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="gpu-check-") as folder:
        scratch = Path(folder)
        session = Session(scratch / "gpu-check", arguments.output.resolve() / "baselines", scratch,
                          (arguments.reuse or scratch / "build").resolve(),
                          start + arguments.seconds, arguments.quick, gpu)
        for name in ("logs", "fixtures", "results"):
            (session.output / name).mkdir(parents=True)
        for name in STEPS:
            if arguments.step and name not in (*arguments.step, *PREPARATIONS):
                continue
            if not (arguments.reuse and name in NEED_OWN_BUILD):
                run_step(session, name)
            else:
                session.report(name, "not run, because of --reuse")

        outcomes = Counter(finding.outcome for finding in session.findings)
        text = summary(session, f"{gpu.name}{', quick run' if session.quick else ''}"
                       f"{', some steps' if arguments.step else ''}: "
                       f"{outcomes[Outcome.FAILED]} failed, "
                       f"{outcomes[Outcome.UNFINISHED]} unfinished, "
                       f"in {time.monotonic() - start:.0f} s")
        print(text)
        (session.output / "summary.md").write_text(text, encoding="utf-8")
        shutil.copy(session.output / "summary.md", arguments.output)
        with tarfile.open(arguments.output / ARCHIVE, "w:gz") as archive:
            archive.add(session.output, "gpu-check")
    print(f"Logs and fixtures: {arguments.output / ARCHIVE}")
    return 1 if outcomes[Outcome.FAILED] else 3 if outcomes[Outcome.UNFINISHED] else 0
