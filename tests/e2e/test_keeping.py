"""A reference proves itself, cannot alter itself, and is not lost by accident."""

import resource
import signal

from pair_support import PairTest


def limit(kind, most):
    def restrict():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(kind, (most, most))
    return restrict


class Keeping(PairTest):
    def test_a_copy_that_does_other_work_is_not_kept(self):
        for factor in (0.7, 1.3):
            with self.subTest(factor):
                self.project = self.new_project()
                project = self.write_project(f'strstr(argv[0], "references") ? {factor} : 1')
                self.assert_passes(project.update(), "did not take the same time")
                self.assert_verdict("pass", project.ctest(), "against the baseline")
                self.costs(130)
                self.assert_verdict("unsteady", project.ctest(), "+30.0%")

    def test_a_reference_that_writes_to_its_data_harms_neither_itself_nor_another(self):
        project = self.start(
            'argc > 2 && fputs(" ", fopen(argv[1], "a")) < 0 ? 5 : number_in(argv[1], 5)',
            'ARGS "${PROJECT_SOURCE_DIR}/db" write', files={"db": "1"},
            cmake='add_perf_test(NAME reader TARGET bench FORMAT custom BUDGET 0 '
                  'ARGS "${PROJECT_SOURCE_DIR}/db")')
        self.costs(101)
        for _ in range(3):
            done = project.ctest(MACHINE=1.2)
            self.assert_passes(done)
            self.assertEqual(done.stdout.count("paired with the kept reference"), 2, done.stdout)

    def test_a_branch_without_the_test_leaves_its_reference(self):
        project = self.start()
        self.git("switch", "-qc", "old")
        self.edit_lists("NAME t ", "NAME other ")
        self.assert_passes(project.update())
        self.commit("Another test")
        self.git("switch", "-q", "main")
        self.assert_pair_is_sound()

    def test_a_full_disk_keeps_the_earlier_reference(self):
        project = self.start(options="DATA big", files={"big": "x" * 2**20})
        self.costs(101)
        project.restrict = limit(resource.RLIMIT_FSIZE, 2**19)
        self.assert_passes(project.update(), "no new reference was kept, and earlier ones remain")
        project.restrict = None
        self.assert_pair_is_sound()

    def test_a_large_file_needs_little_memory(self):
        with self.project.write("big", "").open("wb") as big:
            big.truncate(2**29)
        self.project.write(".gitignore", "big")
        self.project.restrict = limit(resource.RLIMIT_AS, 400 * 2**20)
        project = self.start(options="DATA big")
        (project.source / "big").touch()
        self.assert_pair_is_sound()
