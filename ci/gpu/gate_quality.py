"""False alarms, catches and time to a verdict, on the cases of gate_cases.cpp."""

from collections import Counter

from .project import PASSING, TOLERANCE_PERCENT, KeepingProject, Project, Run
from .session import Outcome, Session, microseconds

EXTRA_PERCENT = 5
FIRST_CASE = "gate/compute/1"
TARGET_SECONDS = 0.1
REFERENCE, BASE, ALONE, PLAIN = "with a reference", "with a base", "baseline alone", "plain events"
# Runs of the unchanged and of the slower program. Confirming a regression takes over twice the
# rounds of a pass, each with CUDA's start-up. A base takes the same turns as a reference.
REPEATS = {REFERENCE: (4, 2), BASE: (1, 1), ALONE: (4, 2), PLAIN: (4, 2)}
# The reasons for which a kept reference is less than it should be.
AUDIT_FAULTS = ("unwatched", "doubt", "reference_not_kept", "bad_copy", "reference_unusable")


def kept_reference(session: Session) -> None:
    """The default path: plain ctest after an edit, with no base."""
    project = KeepingProject(session, "kept", "^gate/[a-z]*/1/")
    _, notes = project.take_result(project.base)
    for extra, verdicts in ((0, PASSING), (EXTRA_PERCENT, ("regressed",))):
        project.edit_program(extra)
        run = project.run(project.base)
        notes.update(run.notes)
        pairings = [case.get("pairing", "unpaired") for case in run.cases]
        session.report(f"+{extra}% beside a kept reference", " ".join(run.verdicts + pairings),
                       f"{verdicts[0]}, reference",
                       set(run.verdicts) <= set(verdicts) and set(pairings) == {"reference"})
    faults = [notes[code] for code in AUDIT_FAULTS if code in notes]
    # Watching is an audit, which a sandbox may forbid.
    is_sound = all(code == "unwatched" for code in AUDIT_FAULTS if code in notes)
    session.report("audit beside the driver", "; ".join(faults) or "watched, with no objection",
                   "no objection", is_sound)


class Trial:
    """The same cases, unchanged and with more work."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.sizes = "[^/]*/[12]/" if session.quick else ""
        self.case_count = 4 if session.quick else 50
        self.keeping = KeepingProject(session, "gate-kept", f"^gate/{self.sizes}")
        self.project = Project(session, "gate", f"^gate/{self.sizes}")
        self.builds = {0: self.project.configure("unchanged"),
                       EXTRA_PERCENT: self.project.configure("slower", EXTRA_PERCENT)}
        self.plain_baseline = self.plain_times(0)

    def plain_times(self, extra: int) -> list[float]:
        rows = self.session.probe("plain-events", f"^plain/{self.sizes}",
                                  {"PROBE_EXTRA_PERCENT": str(extra)})
        return [microseconds(row) for row in rows.values()]

    def run(self, mode: str, extra: int, env: dict[str, str]) -> Run:
        if mode != REFERENCE:
            return self.project.run(self.builds[extra], mode == BASE, env)
        self.keeping.edit_program(extra)
        return self.keeping.run(self.keeping.base, env=env)

    def verdicts(self, mode: str, extra: int, is_first: bool) -> list[str]:
        if mode == PLAIN:
            return ["regressed" if new > old * (1 + TOLERANCE_PERCENT / 100) else "pass"
                    for old, new in zip(self.plain_baseline, self.plain_times(extra))]
        run = self.run(mode, extra, {})
        if is_first and extra == 0:
            self.report_time_a_case(mode, run.seconds)
        return run.verdicts

    def report_time_a_case(self, mode: str, whole_seconds: float) -> None:
        """A run of one case stands for the start-up."""
        start_up = self.run(mode, 0, {"PERFBAND_CASES": f"^{FIRST_CASE}$"}).seconds
        seconds = (whole_seconds - start_up) / (self.case_count - 1)
        # A quick run has too few cases to stand out from the start-up.
        self.session.report(f"time a case, {mode}", f"{seconds:.3f} s after {start_up:.1f} s",
                            f"{TARGET_SECONDS} s",
                            None if self.session.quick else seconds <= TARGET_SECONDS, Outcome.SLOW)


def report_counts(session: Session, mode: str, unchanged: Counter[str],
                  slower: Counter[str]) -> None:
    """If the time ran out, the step says so, and these are judged as far as they go."""
    judged, tried = sum(unchanged.values()), sum(slower.values())
    alarms = judged - sum(unchanged[verdict] for verdict in PASSING)
    caught = slower["regressed"]
    for check, count, total, target, met in (
            ("false alarms", alarms, judged, "none", alarms == 0),
            (f"+{EXTRA_PERCENT}% caught", caught, tried, "99%", caught >= 0.99 * tried)):
        has_target = mode != PLAIN and total > 0
        session.report(f"{check}, {mode}", f"{count} of {total}", target if has_target else "",
                       met if has_target else None)


def gate_quality(session: Session) -> None:
    trial = Trial(session)
    counts = {mode: (Counter[str](), Counter[str]()) for mode in REPEATS}
    try:
        # The modes are interleaved, so that each has figures if the time runs out.
        for repeat in range(1 if session.quick else REPEATS[REFERENCE][0]):
            for mode, runs in REPEATS.items():
                for extra, count, planned in zip((0, EXTRA_PERCENT), counts[mode], runs):
                    if repeat < planned:
                        count.update(trial.verdicts(mode, extra, repeat == 0))
    finally:
        for mode, (unchanged, slower) in counts.items():
            report_counts(session, mode, unchanged, slower)
