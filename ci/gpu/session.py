"""What the steps of one gpu-check share: folders, the deadline, logs and the table."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, Optional, Union

SOURCE = Path(__file__).resolve().parents[2]
SPARE_CUPTI = SOURCE / ".deps" / "cupti"
GENERATOR = "Ninja" if shutil.which("ninja") else "Unix Makefiles"
Word = Union[str, Path]
Row = dict[str, Any]


class StepFailure(Exception):
    """Ends one step; the next still runs."""


class OutOfTime(StepFailure):
    """The check's own time is up, which says nothing about the card."""


class Outcome(Enum):
    """Only FAILED means that something is wrong."""

    NO_TARGET = ""
    OK = "ok"
    FAILED = "FAILED"
    SLOW = "slower"
    UNFINISHED = "unfinished"


@dataclass
class Gpu:
    name: str
    architecture: str
    admits_several_processes: bool


@dataclass
class Finding:
    check: str
    result: str
    target: str
    outcome: Outcome


@dataclass
class Session:
    output: Path
    baselines: Path  # Outside the archive, so that they outlast a killed run.
    scratch: Path
    build: Path
    deadline: float
    quick: bool
    gpu: Gpu
    step: str = ""
    findings: list[Finding] = field(default_factory=list)

    @property
    def prefix(self) -> Path:
        return self.scratch / "prefix"

    @property
    def probes(self) -> Path:
        return self.build / "bin" / "gpu_probes"

    def report(self, check: str, result: str, target: str = "",
               met: Optional[bool] = None, otherwise: Outcome = Outcome.FAILED) -> None:
        outcome = Outcome.NO_TARGET if met is None else Outcome.OK if met else otherwise
        self.findings.append(Finding(check, " ".join(result.split()), target, outcome))

    @contextmanager
    def row(self, check: str) -> Iterator[str]:
        """A failure inside fails this row, and the step goes on."""
        try:
            yield check
        except OutOfTime:
            raise
        except StepFailure as failure:
            self.report(check, str(failure), met=False)

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    @contextmanager
    def started(self, command: Sequence[Word], env: Optional[dict[str, str]] = None,
                log_name: str = "") -> Iterator["subprocess.Popen[bytes]"]:
        """Stops it at the end. The output goes to the step's log, unless another is named."""
        words = [str(word) for word in command]
        if self.seconds_left() <= 0:
            raise OutOfTime("no time was left")
        if shutil.which(words[0]) is None:
            raise StepFailure(f"{Path(words[0]).name} was not built or is not installed")
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        path = self.output / "logs" / f"{log_name or self.step}.log"
        with open(path, "a", encoding="utf-8") as log:
            print(f"\n[{self.seconds_left():.1f} s left] $", shlex.join(settings + words),
                  file=log, flush=True)
            with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                  env={**common_environment(), **(env or {})},
                                  start_new_session=True) as process:
                try:
                    yield process
                finally:
                    stop(process)

    def run(self, *command: Word, env: Optional[dict[str, str]] = None, limit: float = 60,
            log_name: str = "") -> int:
        """Returns the exit status."""
        limit = min(limit, self.seconds_left())
        with self.started(command, env, log_name) as process:
            try:
                return process.wait(limit)
            except subprocess.TimeoutExpired:
                if self.seconds_left() <= 0:
                    raise OutOfTime("the time ran out") from None
                raise StepFailure(f"{Path(command[0]).name} ran past {limit:.0f} s") from None

    def require(self, *command: Word, env: Optional[dict[str, str]] = None,
                limit: float = 60) -> None:
        if status := self.run(*command, env=env, limit=limit):
            raise StepFailure(f"{Path(command[0]).name} exited with {status}")

    def probe(self, name: str, pattern: str,
              env: Optional[dict[str, str]] = None) -> dict[str, Row]:
        """Runs some of the probe program's cases, and returns Google Benchmark's row for each."""
        rows = self.output / "fixtures" / f"{name}.json"
        records = {"PERFBAND_CUDA_RECORDS": str(rows.with_suffix(".records.jsonl"))}
        rows.unlink(missing_ok=True)
        status = self.run(self.probes, f"--benchmark_filter={pattern}", f"--benchmark_out={rows}",
                          env={**records, **(env or {})})
        failure = f"gpu_probes exited with {status}"
        try:
            found = read_json(rows)["benchmarks"]
        except (OSError, ValueError):
            raise StepFailure(f"{failure} and left no results") from None
        if status != 0:  # A crash in the libraries' exit handlers leaves the rows whole.
            self.report(f"{name}: exit", failure, met=False)
        return {row["name"].removesuffix("/iterations:1/manual_time"): row for row in found}


def common_environment() -> dict[str, str]:
    # The caller's settings, such as a base or another timer, would change what is checked.
    env = {name: value for name, value in os.environ.items()
           if name == "PERFBAND_LOCK_DIR" or not name.startswith(("PERFBAND_", "BENCHMARK_"))}
    prefixes = [env.get("CMAKE_PREFIX_PATH", ""), str(SPARE_CUPTI)]
    env["CMAKE_PREFIX_PATH"] = os.pathsep.join(filter(None, prefixes))
    env["CMAKE_GENERATOR"] = GENERATOR
    return env


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Asks first, so that a runner can end the benchmarks in its own process groups."""
    for request in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, request)
            with suppress(subprocess.TimeoutExpired):
                process.wait(2)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_lines(path: Path) -> list[Row]:
    """The batches in a file of PERFBAND_CUDA_RECORDS."""
    if not path.exists():
        raise StepFailure("no batch was sampled")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def microseconds(row: Row) -> float:
    if row.get("error_occurred"):
        raise StepFailure(row["error_message"])
    return float(row["real_time"]) / 1000
