#!/usr/bin/env python3
"""Times `perfband show` on a real trace, repeated until it has the given size."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_repeated(source: Path, target: Path, megabytes: int) -> None:
    trace = json.loads(source.read_text(encoding="utf-8"))
    events = trace.pop("traceEvents")
    times = [event["ts"] for event in events if event["ph"] == "X"]
    period = 2 * (max(times) - min(times))
    calls = 1 + max(event.get("args", {}).get("correlation", 0) for event in events)
    with target.open("w", encoding="utf-8") as file:
        file.write(json.dumps(trace)[:-1] + ', "traceEvents": [{"ph": "M"}')
        while file.tell() < megabytes * 10**6:
            for event in events:
                file.write(",\n" + json.dumps(event))
                event["ts"] += period
                if "correlation" in event.get("args", {}):
                    event["args"]["correlation"] += calls
        file.write("]}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("perfband", type=Path)
    parser.add_argument("trace", type=Path, help="one of torch.profiler's, unpacked")
    parser.add_argument("--megabytes", type=int, default=500)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder) / "trace.json"
        # A child's peak memory starts from its parent's, so this process must stay small.
        if (writer := os.fork()) == 0:
            write_repeated(arguments.trace, large, arguments.megabytes)
            os._exit(0)
        os.waitpid(writer, 0)
        start = time.monotonic()
        reader = subprocess.Popen([arguments.perfband, "show", large], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(reader.pid, 0)
        if status != 0:
            sys.exit("perfband refused the trace")
        print(f"{large.stat().st_size / 1e6:.0f} MB in {time.monotonic() - start:.1f} s "
              f"and {usage.ru_maxrss * 1024 / 1e6:.0f} MB of memory")


if __name__ == "__main__":
    main()
