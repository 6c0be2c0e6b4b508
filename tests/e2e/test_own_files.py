"""The base runs, loads, reads and imports nothing that the change altered."""

import os
import shutil
import socket
import sys

from support import ProjectTest

REPORT = 'echo "[{\\"name\\": \\"a\\", \\"unit\\": \\"us\\", \\"value\\": $1}]"\n'


class OwnFiles(ProjectTest):
    def pair(self, script, files=None, options=""):
        """Two checkouts whose benchmark takes as long as `script` prints."""
        self.base = self.new_project()
        for side in (self.base, self.project):
            side.write("bench.sh", f'cd "$(dirname "$0")"\nset -- "$({script})"\n{REPORT}')
            for name, text in (files or {"cost": "100"}).items():
                side.write(name, text).chmod(0o755)
            side.cmake_lists("add_perf_test(NAME t FORMAT custom BUDGET 0 COMMAND sh "
                             f'"${{PROJECT_SOURCE_DIR}}/bench.sh" {options})')
            side.configure()
        self.assert_passes(self.project.update())
        shutil.copytree(self.project.source / "baselines", self.base.source / "baselines")
        self.project.env["PERFBAND_BASE"] = str(self.base.build_dir)
        return self.project

    def assert_caught_by_the_pair(self, **env):
        self.assert_fails(self.project.ctest(**env), "paired with the base", "100.0 us 200.0 us")

    def test_a_file_that_only_the_change_has(self):
        project = self.pair("if [ -e slow ]; then echo 200; else cat cost; fi")
        self.assert_passes(project.ctest())
        project.write("slow", "")
        self.assert_caught_by_the_pair()

    def test_inherited_paths_lead_the_base_to_its_own_files(self):
        self.project.env["PATH"] += f":{self.project.source}/bin"
        project = self.pair("tool", {"bin/tool": "#!/bin/sh\necho 100"})
        project.write("bin/tool", "#!/bin/sh\necho 200")
        self.assert_caught_by_the_pair()
        self.assert_fails(project.ctest(PATH=f"{self.base.source}/bin:{os.environ['PATH']}"),
                          "bin/tool, which is the base's")

    def test_the_base_does_not_inherit_the_tests_environment_property(self):
        project = self.pair("echo ${COST:-100}")
        with (project.source / "CMakeLists.txt").open("a") as lists:
            lists.write("set_tests_properties(t PROPERTIES ENVIRONMENT COST=200)\n")
        project.configure()
        self.assert_fails(project.ctest(), "paired with the base", "100.0 us 200.0 us",
                          "to COST=200 sh")

    def test_a_package_installed_in_editable_mode(self):
        site = self.project.root / "site"
        site.mkdir()
        (site / "sitecustomize.py").write_text(
            f"import sys; sys.path.append({str(self.project.source / 'src')!r})")
        self.project.env["PYTHONPATH"] = str(site)
        project = self.pair(f"{sys.executable} -c 'import fast; print(fast.cost)'",
                            {"src/fast/__init__.py": "cost = 100"})
        project.write("src/fast/__init__.py", "cost = 200.0")
        self.assert_caught_by_the_pair()

    def test_where_the_base_has_no_way_to_its_own_file_the_baseline_decides(self):
        cost = self.project.source / "cost"
        project = self.pair(f"cat '{cost}'")
        self.assert_passes(project.ctest(), "paired with the base")
        cost.write_text("200")
        self.assert_fails(project.ctest(), "the two may share what changed",
                          f"the base uses {cost}")
        self.assert_fails(project.ctest(PERFBAND_HOST_PROFILE="elsewhere"), "error: t", str(cost))

    def test_an_installed_copy_of_either_side(self):
        installed = self.project.root / "prefix/cost"
        installed.parent.mkdir()
        installed.write_text("100")
        project = self.pair(f"cat '{installed}'")
        self.assert_passes(project.ctest(), "paired with the base")
        project.write("cost", "200")
        self.assert_fails(project.ctest(), "the change is not measured")
        installed.write_text("200")
        self.assert_fails(project.ctest(), "the two may share what changed", str(installed))

    def test_a_drift_is_not_forgiven_to_a_pair_that_shares_a_server(self):
        server = socket.create_server(("127.0.0.1", 0), backlog=100)
        self.addCleanup(server.close)
        port = server.getsockname()[1]
        project = self.pair(f"bash -c ': </dev/tcp/127.0.0.1/{port}'; echo ${{SERVER:-100}}")
        self.assert_passes(project.ctest(), "paired with the base", f"at port {port}")
        self.assert_fails(project.ctest(SERVER=200), "the two may share what changed")

    def test_two_builds_of_one_source_tree(self):
        project = self.project
        project.cmake_lists('configure_file(cost built_cost COPYONLY)\n'
                            'add_perf_test(NAME t FORMAT custom BUDGET 0 COMMAND sh '
                            '"${PROJECT_SOURCE_DIR}/bench.sh")')
        project.write("bench.sh", 'set -- "$(cat built_cost)"\n' + REPORT)
        project.write("cost", "100")
        project.configure("-B", project.root / "base")
        project.write("cost", "200")
        project.configure()
        project.env["PERFBAND_BASE"] = str(project.root / "base")
        self.assert_caught_by_the_pair()
        project.write("cost", "100")
        project.configure()
        self.assert_fails(project.ctest(), "error: t", "both builds have one source tree")

    def test_a_changed_call_is_listed_until_it_is_in_the_baseline_and_then_in_the_diff(self):
        project = self.pair("cat cost", options='ARGS "${PROJECT_BINARY_DIR}/in" 7400 '
                                                "--api-key hush ENVIRONMENT HF_TOKEN=hush")
        call = "HF_TOKEN=... sh {source}/bench.sh {build}/in 7400 --api-key ..."
        self.assertEqual(project.baseline("t")["measured_with"]["call"], call)
        self.assertNotIn("loosens", project.ctest().stdout)
        project.check("sh", "-c", "git init -qb main && git add . && git commit -qm base")
        lists = project.source / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("7400", "3700"))
        project.configure()
        for base in (self.base.build_dir, ""):
            self.assert_passes(project.ctest(PERFBAND_BASE=base), "loosens the gate: call changed")
            self.assert_passes(project.perfband("gate", project.build_dir),
                               "1 change loosens the gate", "Loosens the gate", "3700")
        self.assert_passes(project.update(), "call: ")
        self.assertNotIn("loosens", project.ctest(PERFBAND_BASE="").stdout)
        self.assert_says(project.perfband("diff", "main"), "Loosens the gate", "call changed")

    def test_with_no_baseline_anywhere_a_looser_policy_is_listed_and_waits(self):
        project = self.pair("cat cost")
        shutil.rmtree(project.source / "baselines")
        lists = project.source / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("BUDGET", "ADVISORY TOLERANCE 300% BUDGET"))
        project.configure()
        self.assert_passes(project.ctest())
        self.assert_passes(project.perfband("gate", project.build_dir), "tolerance widened",
                           "advisory turned on")
        project.write("cost", "200")
        self.assert_caught_by_the_pair()
