"""Whatever a team does, a program that is slower than its committed figure allows never passes,
and a figure never rises unless the diff lists a loosening."""

import os
import random
import re
import shutil

from pair_support import PairTest

SEEDS = range(int(os.environ.get("PERFBAND_TEST_SEEDS", 3)))
STEPS = 30
BAND = 1.1


def text_in(project, file, pattern):
    return re.search(pattern, (project.source / file).read_text()).group(1)


def replace_in(project, file, old, new):
    project.write(file, (project.source / file).read_text().replace(old, new))


def code_of(project):
    return float(text_in(project, "code.h", r"CODE (\S+)"))


def name_of(project):
    return text_in(project, "CMakeLists.txt", r"NAME (\w+)")


def figure_of(project):
    (case,) = project.baseline(name_of(project))["cases"].values()
    number, unit = case["median"].split()
    return float(number) * {"us": 1, "ms": 1000}[unit]


class Histories(PairTest):
    def edit(self, project=None):
        project = project or self.project
        factor = self.random.choice((0.75, 1.001, 1.04, 1.07, 1.07, 1.2, 1.3))
        project.write("code.h", f"#define CODE {code_of(project) * factor:f}\n")

    def commit_all(self):
        self.commit("Work")

    def squash(self):
        self.git("add", "-A")
        self.git("commit", "-q", "--amend", "--allow-empty", "--no-edit")

    def update(self):
        self.project.update()

    def update_beside_base(self):
        self.against("HEAD")
        self.project.update(PERFBAND_BASE=self.project.build_dir / "perfband-base/build")

    def against_the_record(self):
        done = self.against(MACHINE=self.random.choice((1, 1.3)))
        if self.is_too_slow():
            self.assert_fails(done)

    def against_main(self):
        done = self.against("main")
        fork = self.git("merge-base", "main", "HEAD")
        before = float(self.git("show", f"{fork}:code.h").split()[-1])
        if done.returncode == 0 and code_of(self.project) > before * BAND * 1.005:
            # A test that the base lacks is judged by its committed figure.
            if self.project.result(name_of(self.project))["paired"]:
                self.assert_says(self.project.perfband("diff", fork), "Loosens the gate")
            else:
                self.assertFalse(self.is_too_slow(), done.stdout)

    def rename_case(self):
        old = text_in(self.project, "bench.c", r'name\\": \\"(\w+)')
        replace_in(self.project, "bench.c", f'"{old}\\"', f'"{old}a\\"')
        self.assert_passes(self.project.perfband("rename", name_of(self.project), old, old + "a"))

    def rename_test(self):
        old = name_of(self.project)
        replace_in(self.project, "CMakeLists.txt", f"NAME {old} ", f"NAME {old}t ")
        self.assert_passes(self.project.perfband("rename", old, old + "t"))

    def pull(self):
        """What a teammate edited, and perhaps recorded, in a build of their own."""
        self.commit_all()
        mate = self.new_project()
        mate.check("git", "clone", "-q", self.project.source, ".")
        self.edit(mate)
        if self.random.random() < 0.7:
            mate.configure()
            mate.update()
        mate.check("git", "commit", "-qam", "Theirs")
        self.git("pull", "-q", "--ff-only", mate.source)

    def switch_branch(self):
        self.commit_all()
        branch = self.random.choice(("main", "one", "two"))
        if self.project.run("git", "switch", "-q", branch).returncode != 0:
            self.git("switch", "-qc", branch)

    def lose_references(self):
        shutil.rmtree(self.store, ignore_errors=True)

    def is_too_slow(self):
        return code_of(self.project) > figure_of(self.project) * BAND * 1.005

    def assert_judged_rightly(self):
        project = self.project
        project.build()
        done = project.ctest()
        if self.is_too_slow():
            self.assert_fails(done)
            self.assert_fails(project.ctest(MACHINE=1.3))
            if "paired with the kept reference" in done.stdout:
                self.assert_fails(project.ctest(MACHINE=0.5))
        elif code_of(project) < figure_of(project) * BAND / 1.005:
            self.assert_passes(done)

    def test_seeded_histories(self):
        steps = (*[self.edit] * 4, self.commit_all, self.squash, self.update, self.update,
                 self.update_beside_base, *[self.against_the_record] * 3, self.against_main,
                 self.rename_case, self.rename_test, self.pull, self.switch_branch,
                 self.lose_references)
        for seed in SEEDS:
            self.random = random.Random(seed)
            self.project = project = self.new_project()
            self.start()
            history = []
            with self.subTest(seed=seed, history=history):
                for step in self.random.choices(steps, k=STEPS):
                    history.append(step.__name__)
                    records = step in (self.update, self.update_beside_base)
                    if records:
                        self.commit_all()
                    before = figure_of(project)
                    step()
                    if records and figure_of(project) > before:
                        self.assert_says(project.perfband("diff", "HEAD"), "Loosens the gate")
                    self.assert_judged_rightly()
