"""Builds perfband, and puts its own GPU perf tests through the gate and compute-sanitizer."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .session import GENERATOR, SOURCE, SPARE_CUPTI, OutOfTime, Session, StepFailure, read_json

# The first case of each test, whose size is no multiple of a block.
SMALLEST_CASES = "[/:](50|100|50000)(/|$)|^launch"
SANITIZERS_AT_ONCE = 8  # Each takes one of ten ports.


def build(session: Session) -> None:
    # No host code is timed here, and optimising it fully would take from the GPU's minutes.
    session.require("cmake", "-S", SOURCE, "-B", session.build, "-DCMAKE_BUILD_TYPE=Release",
                    "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG", "-DPERFBAND_CUDA=ON",
                    "-DFETCHCONTENT_FULLY_DISCONNECTED=ON",
                    f"-DCMAKE_CUDA_ARCHITECTURES={session.gpu.architecture}",
                    f"-DPERFBAND_BASELINE_DIR={session.baselines}")
    header = SPARE_CUPTI / "include" / "cuda_stdint.h"  # Easily left behind, given its name.
    cache = (session.build / "CMakeCache.txt").read_text(encoding="utf-8")
    if f"CUPTI_INCLUDE_DIR:PATH={header.parent}\n" in cache and not header.exists():
        raise StepFailure(f"CUPTI needs {header}; copy it from beside the original cupti.h, or "
                          "create it with the one line '#include <stdint.h>'")
    # Whatever does build can still be checked.
    keep_going = "-k0" if GENERATOR == "Ninja" else "-k"
    session.require("cmake", "--build", session.build, "--parallel", str(os.cpu_count()),
                    "--target", "gpu_probes", "perfband_cli", "perfband-programs", "--", keep_going,
                    limit=session.seconds_left())


def install(session: Session) -> None:
    if shutil.which("nvidia-smi"):
        session.run("nvidia-smi", "--query")
    session.require("cmake", "--install", session.build, "--prefix", session.prefix)
    session.require(session.prefix / "bin" / "perfband", "doctor", "--time", "1s")


def gpu_programs(session: Session) -> dict[str, Path]:
    specs = {path.stem: read_json(path)
             for path in sorted((session.build / "perfband" / "specs").glob("*.json"))}
    programs = {name: Path(spec["command"][0]) for name, spec in specs.items()
                if spec["kind"] == "gpu" and not spec.get("own_device")}
    if not programs:
        raise StepFailure("the build has no GPU perf tests")
    return programs


def record_and_pass(session: Session) -> None:
    record_and_run(session, list(gpu_programs(session)), "perf tests")


def record_and_run(session: Session, names: list[str], what: str) -> None:
    pattern = f"^({'|'.join(names)})$"
    env = {"PERFBAND_CASES": SMALLEST_CASES + "|^product/"} if session.quick else {}
    with session.row(f"{what} recorded") as check:
        # The update-baselines target would record nothing if one program had failed to build.
        status = session.run(session.build / "bin" / "perfband", "update", session.build,
                             env={**env, "PERFBAND_TESTS": pattern, "PERFBAND_FORCE": "1"},
                             limit=120)
        files = [path for path in session.baselines.glob("*/*.json") if path.stem in names]
        session.report(check, f"{len(files)} of {len(names)}", "all",
                       status == 0 and len(files) == len(names))

    results = session.build / "perfband" / "results"
    shutil.rmtree(results, ignore_errors=True)
    session.run("ctest", "--test-dir", session.build, "-R", pattern, "-V",
                env={**env, "PERFBAND_STRICT": "1"}, limit=120)
    verdicts = dict.fromkeys(names, "no result")
    for path in results.glob("*.json"):
        shutil.copy(path, session.output / "results")
        verdicts[path.stem] = read_json(path)["verdict"]
    others = [f"{name}: {verdict}" for name, verdict in verdicts.items()
              if verdict not in ("pass", "improved")]
    session.report(f"{what} then run",
                   ", ".join([f"{len(names) - len(others)} of {len(names)}", *others]), "all",
                   not others)


def sanitizer_fault(session: Session, tool: str, name: str, program: Path) -> str:
    """Names the test unless it is clean."""
    rows = session.scratch / f"{tool}-{name}.json"
    try:
        # The sanitizer holds CUPTI, and runs one launch at a time.
        status = session.run("compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", program,
                             f"--benchmark_filter={SMALLEST_CASES}", f"--benchmark_out={rows}",
                             env={"PERFBAND_CUDA_TIMER": "events-unblocked"}, limit=30,
                             log_name=f"sanitizer-{tool}-{name}")
    except OutOfTime:
        raise
    except StepFailure as failure:  # cuBLAS may be slow here, and must not hide the rest.
        return f"{name} ({failure})"
    cases = read_json(rows)["benchmarks"] if status == 0 else []
    return "" if cases and not any(case.get("error_occurred") for case in cases) else name


def sanitize(session: Session) -> None:
    programs = gpu_programs(session)
    if shutil.which("compute-sanitizer") is None:
        raise StepFailure("compute-sanitizer is not on PATH")
    # Nothing is timed, and most of each run is start-up.
    workers = SANITIZERS_AT_ONCE if session.gpu.admits_several_processes else 1
    with ThreadPoolExecutor(workers) as pool:
        for tool in ("memcheck", "racecheck"):
            runs = [pool.submit(sanitizer_fault, session, tool, *test) for test in programs.items()]
            faulty = [run.result() for run in runs if run.result()]
            session.report(f"compute-sanitizer {tool}",
                           " ".join([f"{len(runs) - len(faulty)} of {len(runs)} clean", *faulty]),
                           "all", not faulty)
