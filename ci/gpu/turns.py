"""Pairs and references: what a turn repeats, whom it counts, and how long it should be."""

from .project import PASSING, Project
from .session import Session, read_lines

LENGTHS_MS = ("1.2", "10", "40")


def turns(session: Session) -> None:
    # This budget is less than any start of CUDA.
    project = Project(session, "turns", "^gate/compute/[12]/", ["BUDGET", "0.3"])
    records = session.output / "fixtures" / "turns.records.jsonl"
    run = project.run(project.configure("unchanged"), True, {"PERFBAND_CUDA_RECORDS": str(records)})
    # A turn reads the card once. The others are the runs that find out what each side loads.
    batches = [batch for batch in read_lines(records) if len(batch["readings"]) == 1]
    start_up = max(batch["start_up_seconds"] for batch in batches)
    session.report("start-up outside a 0.3 s budget", f"{start_up:.2f} s; {' '.join(run.verdicts)}",
                   "both pass", set(run.verdicts) <= set(PASSING))
    seats = 2 * sum(len(case["gpu_rounds"]) for case in run.cases)
    taken = sum(batch["seconds"] > 0 for batch in batches)
    session.report("set-ups a case and process", f"{taken / seats:g}", "1", taken == seats)

    relative = Project(session, "relative", "^gate/[a-z]*/1/", ["RELATIVE_TO", "memory"])
    records = records.with_name("relative.records.jsonl")
    relative.run(relative.base, env={"PERFBAND_CUDA_RECORDS": str(records)})
    seen = [max(batch["card"]["processes"] or 0 for batch in kept)
            for kept in (batches, read_lines(records))]
    session.report("processes seen: pair, RELATIVE_TO", f"{seen[0]}, {seen[1]}", "2, 1",
                   seen == [2, 1])


def turn_lengths(session: Session) -> None:
    """Unchanged code against itself, so every change is the error of the method."""
    project = Project(session, "lengths", "^gate/[a-z]*/" + ("1/" if session.quick else "[1-5]/"))
    build = project.configure("unchanged")
    for length in LENGTHS_MS:
        run = project.run(build, True, {"PERFBAND_GPU_TURN_MS": length})
        checks = [case["checks"][0] for case in run.cases if case["checks"]]
        worst = max(abs(check["scaled"] / check["baseline"] - 1) for check in checks)
        pairs = sum(case["rounds"] for case in run.cases) / len(run.cases)
        session.report(f"turns of {length} ms",
                       f"worst error {worst:.2%}, {pairs:.1f} pairs a case, {run.seconds:.1f} s")
