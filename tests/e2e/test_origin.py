"""No command attaches a slower program to an old figure."""

import shutil

from pair_support import PairTest


class Origin(PairTest):
    def assert_stays_red(self, *commands):
        """With the reference that was measured, and in a fresh clone."""
        figures = self.project.baseline("t")["cases"]
        for _ in range(2):
            self.assert_fails(self.project.ctest())
            for command in commands:
                command()
                self.assertEqual(self.project.baseline("t")["cases"], figures)
                self.assert_fails(self.project.ctest())
            shutil.rmtree(self.store, ignore_errors=True)

    def test_against_keeps_the_commit_that_was_measured(self):
        self.start()
        self.costs(107)
        self.commit("Creep")
        shutil.rmtree(self.store)
        self.assert_verdict("pass", self.against(MACHINE=1.2))
        self.assert_pair_is_sound()

    def test_a_squash_makes_a_slower_commit_hold_the_figure(self):
        self.start()
        self.costs(130)
        self.git("commit", "-qa", "--amend", "--no-edit")
        self.assert_stays_red(lambda: self.assert_fails(self.against()))
        self.assert_verdict("unsteady", self.against(), "cannot stand for")

    def test_a_squash_of_harmless_edits_still_gives_a_reference(self):
        self.start()
        self.project.write("code.h", "#define CODE (50.0 * 2)\n")
        self.git("commit", "-qa", "--amend", "--no-edit")
        shutil.rmtree(self.store)
        self.assert_verdict("pass", self.against())
        self.assert_pair_is_sound()

    def test_a_commit_that_recorded_another_case(self):
        project = self.start()
        source = (project.source / "bench.c").read_text()
        project.write("bench.c", source.replace(
            '"[{', r'"[{\"name\": \"b\", \"unit\": \"us\", \"value\": 5}, {'))
        self.costs(130)
        self.assert_passes(project.update(PERFBAND_CASES="b"))
        self.commit("Add a case")
        self.assert_stays_red(lambda: self.assert_fails(self.against()))

    def test_an_update_beside_a_base_that_is_as_slow(self):
        project = self.start()
        self.costs(130)
        self.commit("Slow down")
        base = project.root / "base"
        project.check("git", "worktree", "add", "--detach", project.root / "main")
        project.check(*project.configure_command("-S", project.root / "main", "-B", base))
        project.check("cmake", "--build", base)
        self.assert_stays_red(lambda: project.update(PERFBAND_BASE=base))

    def test_other_flags_reach_the_rebuilt_commit_too(self):
        self.project.env["CFLAGS"] = "-I/opt/include"
        project = self.start("SLOWER", helpers="#ifndef SLOWER\n#define SLOWER 1.1\n#endif")
        project.configure("-DCMAKE_C_FLAGS=-I/opt/include -DSLOWER=1.43")
        project.build()
        self.assert_stays_red(lambda: self.assert_fails(self.against()))

    def test_an_outside_header_in_another_folder_or_with_other_code(self):
        for folder, cost in (("new", "1.43"), ("old", "1.43 + argc / 9 * strlen(argv[0])")):
            with self.subTest(folder):
                self.project = project = self.new_project()
                project.write("../old/dep.h", "#define COST 1.1")
                self.start("COST", helpers='#include "dep.h"',
                           cmake=f'set(DEP "{project.root}/old" CACHE PATH "")\n'
                           "target_include_directories(bench PRIVATE ${DEP})")
                project.write(f"../{folder}/dep.h", f"#define COST {cost}")
                project.configure(f"-DDEP={project.root / folder}")
                project.build()
                self.assert_stays_red(lambda: self.assert_fails(self.against()))

    def test_sources_beside_the_baselines(self):
        self.project.write("bench/cost.h", "#define COST 1.1")
        self.start("COST", "BASELINE_DIR bench", helpers='#include "bench/cost.h"')
        self.project.write("bench/cost.h", "#define COST 1.43")
        self.git("commit", "-qa", "--amend", "--no-edit")
        self.assert_fails(self.against())
        shutil.rmtree(self.store)
        self.assert_verdict("unsteady", self.against(), "cannot stand for")

    def test_notes_that_were_never_committed_do_not_count(self):
        project = self.write_project(files={"notes.txt": "to do"})
        self.git("init", "-qb", "main")
        self.assert_passes(project.update())
        (project.source / "notes.txt").unlink()
        self.commit("Record")
        shutil.rmtree(self.store)
        self.assert_verdict("pass", self.against(MACHINE=1.3))

    def test_a_rename_in_a_slower_commit(self):
        project = self.start()
        project.write("bench.c", (project.source / "bench.c").read_text().replace('"a\\', '"z\\'))
        self.costs(130)
        self.assert_passes(project.perfband("rename", "t", "a", "z"))
        self.commit("Rename")
        self.assert_stays_red(lambda: self.assert_fails(self.against()))
