"""Both timers against the workloads of probes.cpp, whose right answers are known."""

from .session import Session, microseconds, read_lines

EVENTS = {"PERFBAND_CUDA_TIMER": "events"}
SPINS_US = (2, 10, 100, 1000, 10000)
# Microseconds of spinning on the critical path, and launches.
WORKLOADS = {
    "several_kinds": (1000, 4),
    "overlapping_streams": (1000, 2),
    "non_blocking/0": (500, 5),
    "non_blocking/1": (500, 5),
    "graph": (300, 3),
    "driver_launch": (100, 1),
    "synchronising": (200, 2),
    "with_set_up": (100, 1),
}
REFUSALS = {
    "other_thread": "belongs to no sample",
    "no_work": "ran no kernel",
    "varying_work": "do the same work",
    "bad_launch": "the body failed: invalid",
    "hidden_bad_launch": "some of its work never ran",
    "wrong_answer": "correctness check failed",
    "unchecked_allocation": "out of memory",
    "crash": "illegal memory access",
}


def accuracy(session: Session) -> None:
    many_blocks = []
    for timer, env in (("CUPTI", None), ("events", EVENTS)):
        with session.row(timer):
            rows = session.probe(f"accuracy-{timer.lower()}", "^(spin|many_blocks)/", env)
            empty = microseconds(rows["spin/0"])
            session.report(f"{timer}: empty kernel", f"{empty:.2f} us")
            for length in SPINS_US:
                error = microseconds(rows[f"spin/{length}"]) - empty - length
                allowed = max(0.3, length / 100)
                check, result = f"{timer}: {length} us spin", f"{error:+.2f} us"
                if timer == "CUPTI":
                    session.report(check, result, f"within {allowed:g} us", abs(error) <= allowed)
                else:
                    session.report(check, result)
            many_blocks.append(f"{timer} {microseconds(rows['many_blocks']):.2f} us")
    if many_blocks:
        session.report("20,000 empty blocks", ", ".join(many_blocks))


def attribution(session: Session) -> None:
    rows = session.probe("attribution", "^(workload|short_launches)/")
    for name, (spun, launches) in WORKLOADS.items():
        with session.row(name.replace("_", " ")) as check:
            row = rows[f"workload/{name}"]
            time = microseconds(row)
            # Each launch has a cost of its own, but well under that of an L2 flush.
            most = spun * 1.01 + 4 * launches
            session.report(check, f"{time:.1f} us in {row['launches']:g}",
                           f"{spun} to {most:.0f} us in {launches}",
                           spun * 0.99 <= time <= most and row["launches"] == launches)
    batches = read_lines(session.output / "fixtures" / "attribution.records.jsonl")
    noted = sum("non-blocking" in note for batch in batches for note in batch["notes"])
    session.report("streams that escape the hold", f"{noted} noted", "1", noted == 1)
    with session.row("span behind a slow host") as check:
        # The host takes 200 us over these ten launches, and the GPU a few for each.
        row = rows["short_launches"]
        busy = microseconds(row)
        gaps = row["gpu_span"] * 1e6 - busy
        session.report(check, f"{gaps:.1f} us of gaps", "under 50 us", gaps < 50)


def cache(session: Session) -> None:
    rows = session.probe("cache", "^(cache|cold_by)/")
    with session.row("cold and warm cache") as check:
        cold, warm = microseconds(rows["cache/cold"]), microseconds(rows["cache/warm"])
        session.report(check, f"{cold:.2f} us, {warm:.2f} us", "cold 10% slower", cold > 1.1 * warm)
        for name in ("rotating", "rotating_in_graph", "flush_of_persisting"):
            with session.row(f"cold by {name.replace('_', ' ')}") as way:
                time = microseconds(rows[f"cold_by/{name}"])
                session.report(way, f"{time:.2f} us", "10% slower than warm", time > 1.1 * warm)
        dirty = microseconds(rows["cold_by/memset"])
        session.report("cold by memset", f"{dirty:.2f} us", "no faster than the flush",
                       dirty >= 0.98 * cold)

    batch = read_lines(session.output / "fixtures" / "cache.records.jsonl")[0]
    flushes = [work for work in batch["work"] if "evict_cache" in work["name"]]
    timed = sum(batch["sample_of_call"].get(str(work["call"])) != "untimed" for work in flushes)
    session.report("L2 flush", f"{len(flushes)} traced, {timed} timed",
                   f"{batch['samples']} traced, 0 timed",
                   len(flushes) == batch["samples"] and timed == 0)
    reading = batch["readings"][-1]
    session.report("NVML", ", ".join(f"{key} {value}" for key, value in reading.items()),
                   "all known, undisturbed",
                   None not in reading.values() and not batch["disturbance"])


def graphs(session: Session) -> None:
    pattern = "^(in_graph|graph_loop)/"
    traced = session.probe("graphs", pattern)
    timed = session.probe("graphs-events", pattern, EVENTS)
    for timer, rows in (("CUPTI", traced), ("events", timed)):
        with session.row(f"{timer}: 2 us spin in a graph") as check:
            error = microseconds(rows["in_graph/2"]) - microseconds(rows["in_graph/0"]) - 2
            session.report(check, f"{error:+.2f} us", "within 0.3 us", abs(error) <= 0.3)
    if "graph_loop" not in traced:
        session.report("loop in a graph", "not run, because it needs CUDA 12.4")
        return
    refused = "conditional node" in traced["graph_loop"].get("error_message", "")
    time = microseconds(timed["graph_loop"])
    session.report("loop in a graph", f"{'' if refused else 'not '}refused; events {time:.0f} us",
                   "refused; 1000 to 1200 us", refused and 990 <= time <= 1200)


def records(session: Session) -> None:
    """What CUPTI itself delivers, over all the batches so far."""
    session.probe("local-memory", "^local_array/")
    fixtures = session.output / "fixtures"
    last = read_lines(fixtures / "local-memory.records.jsonl")[-1]
    local = max(work["local_bytes"] for work in last["work"])
    session.report("local memory of a 1024-byte array", f"CUPTI gives {local}")
    warnings = [note for note in last["notes"] if note.startswith("CUPTI")]
    session.report("CUPTI's release", " ".join(warnings) or "no known crash")
    losses = [batch["lost_records"] > 0 for path in fixtures.glob("*.records.jsonl")
              for batch in read_lines(path) if "lost_records" in batch]
    session.report("batches taken again", f"{sum(losses)} of {len(losses)}", "under 10%",
                   sum(losses) < 0.1 * len(losses))


def refusals(session: Session) -> None:
    rows = session.probe("refusals", "^refused/")
    rows.update(session.probe("deadlock", "^workload/synchronising", EVENTS))
    expected = {f"refused/{name}": words for name, words in REFUSALS.items()}
    expected["workload/synchronising"] = "would deadlock"
    wrong = [name for name, words in expected.items()
             if words not in rows[name].get("error_message", "")]
    session.report("bad workloads refused",
                   " ".join([f"{len(expected) - len(wrong)} of {len(expected)}", *wrong]),
                   "all, with the cause", not wrong)
