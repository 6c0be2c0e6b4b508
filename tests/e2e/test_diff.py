"""The baseline diff and the history, on repositories that hold only baselines."""

import hashlib
import shutil
import sys

from review_support import ReviewTest
from support import PERFBAND, PROFILE, SOURCE


def times(**microseconds):
    return {name: {"median": f"{value} us"} for name, value in microseconds.items()}


class RepositoryTest(ReviewTest):
    def setUp(self):
        super().setUp()
        self.git("init", "-q", "-b", "main")
        self.write_baseline("gemm", times(a=10, b=20))
        self.write_baseline("scan", times(c=30))
        self.commit("Record")


class DiffTest(RepositoryTest):
    def changes(self, *arguments):
        return [(item["effect"], item["what"], item["test"], item["case"])
                for item in self.json_of("diff", *arguments, "--json")["changes"]]

    def test_compares_with_the_merge_base(self):
        self.git("switch", "-q", "-c", "change")
        self.write_baseline("gemm", times(a=5, b=30))
        self.commit("Change")
        self.git("switch", "-q", "main")
        self.write_baseline("scan", times(c=3))
        self.commit("Main moves on")
        expected = [("loosens", "median raised", "gemm", "b"),
                    ("tightens", "median lowered", "gemm", "a")]
        self.assertEqual(self.changes("main", "change"), expected)
        self.git("switch", "-q", "change")
        self.assertEqual(self.changes("main"), expected)

    def test_finds_uncommitted_baselines_in_any_folder_and_no_other_json(self):
        self.write_baseline("fft", times(d=1), folder="lib \u00e9/perf")
        self.project.write("web/data/list.json", "[1, 2")
        self.project.baseline_path("scan").unlink()
        self.assertEqual(self.changes("main"), [("loosens", "test deleted", "scan", ""),
                                                ("adds", "test added", "fft", "")])
        self.assertEqual(len(self.changes("main", "--baselines", "baselines/")), 1)
        self.assert_fails(self.project.perfband("diff", "main", "--baselines", "typo"), "typo")

    def test_a_deleted_profile_comes_first(self):
        baselines = self.project.source / "baselines"
        (baselines / PROFILE).rename(baselines / "another")
        self.assertEqual(self.changes("main")[0], ("loosens", "profile deleted", "", ""))
        self.commit("Drop the profile")
        self.assertEqual(self.changes("HEAD^", "HEAD")[0], ("loosens", "profile deleted", "", ""))

    def test_a_move_does_not_hide_a_raised_median(self):
        shutil.move(self.project.source / "baselines", self.project.source / "perf")
        self.write_baseline("scan", times(c=60), folder="perf")
        self.assertEqual(self.changes("main"), [("loosens", "file moved", "gemm", ""),
                                                ("loosens", "file moved", "scan", ""),
                                                ("loosens", "median raised", "scan", "c")])

    def test_recording_elsewhere_does_not_hide_a_raised_median(self):
        self.write_baseline("scan", times(c=60), folder="perf")
        self.write_baseline("gemm", times(a=99), folder="perf", profile="another")
        self.write_baseline("gemm", times(a=99), profile="another")
        self.assertCountEqual(self.changes("main"), [
            ("loosens", "recorded in another folder", "gemm", ""),
            ("loosens", "recorded in another folder", "scan", ""),
            ("loosens", "median raised", "scan", "c"), ("adds", "test added", "gemm", "")])

    def test_a_changed_folder_setting_loosens(self):
        call = "add_perf_test(NAME scan TOLERANCE {} BASELINE_DIR\n  {})".format
        self.project.write("sub/CMakeLists.txt", call("5%", "a"))
        self.commit("Name a folder")
        self.project.write("sub/CMakeLists.txt", call("4%", '"a"') + "\n${PERFBAND_BASELINE_DIR}")
        self.assertEqual(self.changes("main"), [])
        for name, text in [("sub/CMakeLists.txt", call("5%", "b")),
                           ("new.cmake", "set(PERFBAND_BASELINE_DIR b)"),
                           ("CMakePresets.json", '{"PERFBAND_BASELINE_DIR": "b"}'),
                           (".github/workflows/perf.yml", "cmake -DPERFBAND_BASELINE_DIR=b\n")]:
            self.project.write(name, text)
            (change,) = self.json_of("diff", "main", "--json")["changes"]
            self.assertEqual((change["effect"], change["file"], change["after"]),
                             ("loosens", name, "b"))
            self.commit("Move")

    def test_lfs_pointers_are_read_from_the_clone_or_else_listed(self):
        def store(microseconds):
            path = self.write_baseline("scan", times(c=microseconds))
            content = path.read_bytes()
            oid = hashlib.sha256(content).hexdigest()
            self.project.write(f".git/lfs/objects/{oid[:2]}/{oid[2:4]}/{oid}", content)
            path.write_text("version https://git-lfs.github.com/spec/v1\n"
                            f"oid sha256:{oid}\nsize {len(content)}\n")
            return self.commit("Store")

        old, new = store(30), store(60)
        self.assertEqual(self.changes(old, new), [("loosens", "median raised", "scan", "c")])
        shutil.rmtree(self.project.source / ".git/lfs")
        for arguments in ((old, new), (old,), (old + "^", new)):
            ((effect, what, test, _),) = self.changes(*arguments)
            self.assertEqual((effect, test), ("loosens", "scan"))
            self.assertIn("git lfs fetch", what)

    def test_passes_over_json_that_is_no_baseline(self):
        self.project.write("data/words.json", '{"schema": "x", "policy": 1, "cases": {}}')
        self.project.write("data/result.json", '{"schema": 1, "policy": {}, "cases": []}')
        self.project.write("data/pointer.json", "version https://git-lfs.github.com/spec/v1\n"
                           f"oid sha256:{0:064}\nsize 900000000\n")
        self.commit("Add data")
        self.assertEqual(self.changes("HEAD^", "HEAD"), [])
        self.project.write("data/small.json", "version https://git-lfs.github.com/spec/v1\n")
        self.commit("Add a pointer")
        self.project.write("data/small.json", "[1]")
        with self.project.write("data/trace.json", "[").open("ab") as trace:
            trace.truncate(600 << 20)
        self.assertEqual(self.changes("HEAD"), [])

    def test_a_damaged_baseline_is_an_error_even_when_new(self):
        whole = self.project.baseline_path("scan").read_text()
        for name, text in [(f"baselines/{PROFILE}/new.json", ""),
                           (f"baselines/{PROFILE}/new.json", "{}"),
                           ("other/box/new.json", whole[:-9]),
                           ("other/box/new.json", whole.replace("30 us", "3,0 us"))]:
            path = self.project.write(name, text)
            done = self.project.perfband("diff", "main")
            self.assertEqual(done.returncode, 2, done.stdout)
            self.assert_says(done, name)
            path.unlink()

    def test_works_in_a_git_hook(self):
        self.write_baseline("scan", times(c=60))
        hook = {"GIT_DIR": self.project.source / ".git", "GIT_INDEX_FILE": ".git/index"}
        done = self.project.perfband("diff", "main", "--baselines", "baselines", **hook)
        self.assert_passes(done, "1 change loosens the gate")
        self.assert_passes(self.project.perfband("history", "scan", **hook), "+100.0%")

    def test_an_unreadable_file_is_an_error_and_its_repair_is_not(self):
        self.project.baseline_path("scan").write_text("{\n<<<<<<< HEAD\n")
        done = self.project.perfband("diff", "main")
        self.assertEqual(done.returncode, 2)
        self.assert_says(done, "scan.json:2: holds merge-conflict markers")
        self.commit("Break")
        self.write_baseline("scan", times(c=30))
        self.assert_passes(self.project.perfband("diff", "main"), "replaces an unreadable file")

    def test_explains_a_shallow_clone(self):
        self.git("switch", "-q", "-c", "change")
        self.commit("Change")
        clone = self.project.root / "clone"
        self.git("clone", "-q", "--depth=1", "--no-single-branch", self.project.source.as_uri(),
                 clone)
        for base in ("origin/main", "HEAD^"):
            self.assert_fails(self.project.perfband("diff", base, cwd=clone), "shallow clone",
                              "fetch-depth: 0")
        self.assert_fails(self.project.perfband("diff", "mian"), "no commit 'mian'")
        self.assert_fails(self.project.perfband("diff", "main...HEAD"), "is a range")


class GateDiffTest(ReviewTest):
    def test_a_test_that_reads_other_baselines_loosens(self):
        project = self.project
        self.start_project()
        project.ctest()
        self.assertNotIn("loosen", project.check(PERFBAND, "gate", project.build_dir, "--diff",
                                                 "main").stdout)
        project.script("scan", {"scan/1": 40})
        project.configure(f"-DPERFBAND_BASELINE_DIR={project.root}/elsewhere")
        self.assert_passes(project.update())
        self.assert_passes(project.ctest())
        for command in ("gate", "report"):
            self.assert_says(project.perfband(command, project.build_dir, "--diff", "main"),
                             "loosen the gate", "committed baseline not used scan")

    def test_results_of_a_merge_with_a_newer_base_do_not(self):
        project = self.project
        self.start_project()
        self.git("branch", "change")
        project.script("scan", {"scan/1": 40})
        self.assert_passes(project.update())
        self.commit("Main moves on")
        self.assert_passes(project.ctest())
        self.git("switch", "-q", "change")
        self.assertNotIn("loosen", project.check(PERFBAND, "report", project.build_dir, "--diff",
                                                 "main").stdout)

    def test_a_baseline_that_is_an_lfs_pointer_fails(self):
        self.start_project()
        self.project.baseline_path("scan").write_text(
            "version https://git-lfs.github.com/spec/v1\n")
        self.assert_fails(self.project.ctest(), "git lfs pull")
        self.assert_fails(self.project.perfband("gate", self.project.build_dir), "git lfs pull")


class HistoryTest(RepositoryTest):
    def history(self, *arguments):
        return {(series["profile"], series["case"], series["metric"]):
                [(point["subject"], point["value"] and round(point["value"], 9))
                 for point in series["points"]]
                for series in self.json_of("history", *arguments, "--json")["series"]}

    def test_follows_renames_and_merges_to_the_work_tree(self):
        self.git("switch", "-q", "-c", "change")
        self.write_baseline("gemm", times(a=12, b=20))
        self.commit("Slow a")
        self.git("switch", "-q", "main")
        self.git("merge", "-q", "--no-ff", "-m", "Merge", "change")
        self.write_baseline("gemm", times(a=12, b=21))
        self.commit("Slow b")
        self.project.check(PERFBAND, "rename", "gemm", "a", "z")
        self.commit("Rename case")
        self.project.check(PERFBAND, "rename", "gemm", "matmul")
        self.commit("Rename test")
        self.write_baseline("matmul", times(z=6, b=21))
        self.assertEqual(self.history("matmul", "z"), {(PROFILE, "z", ""): [
            ("Record", 10e-6), ("Merge", 12e-6), ("Rename case", 12e-6), ("not committed", 6e-6)]})
        self.assert_passes(self.project.perfband("history", "matmul", "z"),
                           "12.00 us +20.0% 5% Merge", "(was a)")
        self.assert_fails(self.project.perfband("history", "matmul", "y"), "never held")

    def test_a_profile_has_its_own_history_even_once_deleted(self):
        copy = self.write_baseline("scan", times(c=30), profile="second")
        self.commit("Copy")
        copy.unlink()
        self.commit("Delete")
        self.assertEqual(self.history("scan"), {
            (PROFILE, "c", ""): [("Record", 30e-6)],
            ("second", "c", ""): [("Copy", 30e-6), ("Delete", None)]})

    def test_follows_each_profile_through_a_moved_folder_but_not_into_another_test(self):
        self.write_baseline("scan", times(c=70), profile="second")
        self.commit("Second")
        self.git("mv", "baselines", "perf [1]")
        self.commit("Move")
        self.git("rm", "-q", f"perf [1]/{PROFILE}/gemm.json")
        self.write_baseline("fft", times(d=1), folder="perf [1]")
        self.commit("Replace")
        self.assertEqual(self.history("scan", "--baselines", "perf [1]"), {
            (PROFILE, "c", ""): [("Record", 30e-6)], ("second", "c", ""): [("Second", 70e-6)]})
        self.assertEqual(self.history("fft", "--baselines", "perf [1]"),
                         {(PROFILE, "d", ""): [("Replace", 1e-6)]})

    def test_more_profiles_start_no_more_processes(self):
        def git_processes():
            trace = self.project.root / "trace"
            trace.write_text("")
            self.project.check(PERFBAND, "history", "scan", GIT_TRACE=trace)
            return trace.read_text().count("built-in: git")

        few = git_processes()
        for index in range(5):
            self.write_baseline("scan", times(c=index + 1), profile=f"box{index}")
            self.commit("Add a profile")
        self.assertGreater(few, 0)
        self.assertEqual(git_processes(), few)

    def test_a_family_takes_its_architectures_and_its_reference_along(self):
        self.write_baseline("k", {"f [sm_90]": {"ratio": 1}, "f/mine": {"ratio": 2},
                                  "fill": {"ratio": 3}}, reference="f/theirs")
        self.project.check(PERFBAND, "rename", "k", "f", "g")
        self.assertEqual(self.project.baseline("k")["policy"]["reference"], "g/theirs")
        self.assertEqual([case for _, case, _ in self.history("k", "g")], ["g [sm_90]", "g/mine"])

    def record_metrics_and_ratios(self):
        rules = {"registers": {"better": "lower", "tolerance": "0%"}}
        for subject, registers, ratio in (("First", 32, 0.9), ("Second", 40, 1.1)):
            self.write_baseline("k", {"$k_": {"metrics": {"registers": registers, "code": 64}},
                                      "r": {"ratio": ratio}}, metrics=rules)
            self.commit(subject)

    def test_metrics_and_ratios(self):
        self.record_metrics_and_ratios()
        self.assertEqual(self.history("k"), {
            (PROFILE, "$k_", "code"): [("First", 64)],
            (PROFILE, "$k_", "registers"): [("First", 32), ("Second", 40)],
            (PROFILE, "r", ""): [("First", 0.9), ("Second", 1.1)]})

    def python_with_matplotlib(self):
        # A distribution's package serves only the distribution's own Python.
        for python in filter(shutil.which, (sys.executable, "/usr/bin/python3")):
            if self.project.run(python, "-c", "import matplotlib").returncode == 0:
                return python
        self.skipTest("needs matplotlib")

    def test_plot(self):
        script = (self.python_with_matplotlib(), SOURCE / "ci/plot_history.py")
        self.record_metrics_and_ratios()
        history = self.project.root / "history.json"
        history.write_text(self.project.perfband("history", "k", "--json").stdout)
        picture = self.project.root / "history.svg"
        self.assert_passes(self.project.run(*script, history, "--output", picture))
        self.assertIn("$k_ registers", picture.read_text())
        self.assert_fails(self.project.run(*script, self.project.baseline_path("k"), "--output",
                                           picture), "perfband history")
