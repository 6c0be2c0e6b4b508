"""Watching a program is an audit: whatever goes wrong with it, the pair goes on."""

import os
import select
import signal
import subprocess

from pair_support import IS_WATCHED, KILL, PairTest, forbidding_ptrace


class Watching(PairTest):
    def assert_both_pairs_work(self):
        self.assert_pair_is_sound()
        self.assert_verdict("pass", self.against("HEAD"))
        self.costs(130)
        self.assert_verdict("regressed", self.against("HEAD"))

    def test_a_sanitizer_build(self):
        self.start(cmake="target_compile_options(bench PRIVATE -fsanitize=address)\n"
                         "target_link_options(bench PRIVATE -fsanitize=address)")
        self.assert_both_pairs_work()

    def test_a_policy_that_kills_whatever_calls_ptrace(self):
        self.project.restrict = forbidding_ptrace(KILL)
        self.start()
        self.assert_both_pairs_work()

    def test_a_program_that_signals_its_whole_group(self):
        self.start("signal(SIGTERM, SIG_IGN), kill(0, SIGTERM), 1")
        self.assert_both_pairs_work()

    def test_a_program_that_fails_only_when_watched(self):
        self.start("is_watched() ? raise(SIGALRM) : 1", helpers=IS_WATCHED)
        self.assert_both_pairs_work()
        self.assert_says(self.against("HEAD"), "could not be watched: the watched run failed")

    def test_a_file_that_the_watch_missed_never_fails_unchanged_code(self):
        project = self.write_project('is_watched() ? 1 : number_in("settings", 0.5)',
                                     cmake="configure_file(settings settings COPYONLY)",
                                     helpers=IS_WATCHED, files={"settings": "1"})
        self.assert_passes(project.update(), "no reference was kept for a", "DATA or DEPENDS")
        self.assert_verdict("pass", project.ctest(), "against the baseline")
        self.edit_lists("BUDGET 0", 'BUDGET 0 DATA "${PROJECT_BINARY_DIR}/settings"')
        self.assert_passes(project.update(), "is now a kept reference")
        self.assert_pair_is_sound()

    def test_without_ptrace_or_a_profile_a_base_that_reads_the_changes_file_is_no_pass(self):
        self.project.restrict = forbidding_ptrace()
        cost = self.project.write("cost", "1")
        self.start(f'number_in("{cost}", 5)')
        self.assert_verdict("pass", self.against("HEAD", PERFBAND_HOST_PROFILE="elsewhere"))
        cost.write_text("1.3")
        self.assert_verdict("error", self.against("HEAD", PERFBAND_HOST_PROFILE="elsewhere"),
                            "may share what changed", str(cost))

    def test_a_killed_run_leaves_no_helper_behind(self):
        # The helper holds a pipe open for as long as it lives.
        project = self.write_project(
            'fork() ? pause() : (write(fileno(fopen(getenv("PIPE"), "w")), "x", 1), pause())')
        project.build()
        pipe = project.root / "pipe"
        os.mkfifo(pipe)
        with subprocess.Popen(["ctest", "--test-dir", project.build_dir], start_new_session=True,
                              env={**project.env, "PIPE": str(pipe)},
                              stdout=subprocess.DEVNULL) as ctest, pipe.open("rb", 0) as helper:
            self.assertEqual(helper.read(1), b"x")
            os.killpg(ctest.pid, signal.SIGKILL)
            self.assertTrue(select.select([helper], [], [], 60)[0], "the helper is still running")
            self.assertEqual(helper.read(1), b"")
