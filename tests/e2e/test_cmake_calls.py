"""A wrong add_perf_test call fails at configure time and says what to write."""

import json
import unittest

from fake_gpu import PROBES
from support import ProjectTest

WRONG_CALLS = {
    "COMMAND x": "NAME is missing",
    "NAME ../t COMMAND x": "NAME becomes a file name",
    "NAME t": "exactly one of SOURCES",
    "NAME t COMMAND x TARGET y": "exactly one of SOURCES",
    "NAME t TARGET nowhere": "'nowhere' is not a target",
    "NAME t COMMAND x TOLERANCE 0.05": "no percent sign",
    "NAME t COMMAND x TOLERANCE 2,5%": "has a comma",
    "NAME t COMMAND x TOLERANCE -5%": "is negative",
    'NAME t COMMAND x TOLERANCE ""': "TOLERANCE needs a value",
    "NAME t COMMAND x TOLERANCE 1% TOLERANCE 9%": "given twice",
    "NAME t COMMAND x TOLERENCE 5%": "Did you mean TOLERANCE?",
    "NAME t tolerance 5% COMMAND x": "Did you mean TOLERANCE?",
    "NAME t MAX_DRIFT 1.5 COMMAND x": "no percent sign",
    "NAME t KERNELS_OF k MAX_DRIFT 50%": "MAX_DRIFT has no effect with KERNELS_OF",
    "NAME t DEPENDS shader.spv COMMAND x": "To name a file, use DATA",
    "NAME t COMMAND x DEPENDS y)\nadd_custom_target(y": "DEPENDS was taken for an argument",
    "NAME t COMMAND x FLOOR 200": "like FLOOR 200ns",
    "NAME t COMMAND x METRICS flops": "<name>:lower or <name>:higher",
    "NAME t COMMAND x FORMAT csv": "write one of catch2, custom, google",
    "NAME t COMMAND x FORMAT triton CSV_UNIT ms": "CSV_INPUTS M N K",
    "NAME t COMMAND x CSV_INPUTS N": "are for FORMAT triton",
    "NAME t COMMAND x TIMEOUT soon": "like TIMEOUT 600",
    "NAME t COMMAND x LIBRARIES m": "LIBRARIES has no effect with COMMAND",
    "NAME t COMMAND x ENVIRONMENT NOVALUE": "write NAME=value",
    "NAME t LIMITS spills:0 COMMAND x": "LIMITS is only for KERNELS_OF",
    "NAME t KERNELS_OF k METRICS spill:off": "names no default check; they are spills",
    "NAME t COMMAND x METRICS spills:off": "has no effect without KERNELS_OF",
    "NAME t KERNELS_OF k LIMITS spill:0": "The metrics are registers, stack_bytes",
    "NAME t KERNELS_OF k LIMITS spills:0 spills:1": "names 'spills' twice",
    "NAME t KERNELS_OF k LIMITS shared_bytes:48KB": "like 48KiB",
    "NAME t KERNELS_OF k LAUNCH block_threads:64": "LAUNCH starts with a pattern",
    "NAME t KERNELS_OF k LAUNCH gemm threads:64": "'gemm' is a pattern with no setting",
    "NAME t KERNELS_OF k LAUNCH gemm block_threads:2048": "1 to 1024 threads",
    "NAME t COMMAND x COMMAND y": "COMMAND is given twice",
    "NAME t COMMAND x TIMEOUT 0.0 seconds": "TIMEOUT is 0",
    "NAME t COMMAND x LABELS gpu": "The keyword GPU makes a gpu test",
    "NAME t COMMAND x)\nadd_executable(x IMPORTED": "'x' is defined after this call",
    "NAME t COMMAND x)\nadd_perf_test(NAME T COMMAND y": "already has a perf test of this name",
}


class Calls(ProjectTest):
    def test_wrong_calls(self):
        for call, message in WRONG_CALLS.items():
            with self.subTest(call):
                self.project.cmake_lists(f"add_library(k STATIC IMPORTED)\nadd_perf_test({call})")
                self.assert_fails(self.project.run(*self.project.configure_command()), message)

    def test_static_keywords_are_plain_words_in_other_calls(self):
        project = self.project
        project.cmake_lists("add_perf_test(NAME t COMMAND x LIMITS ARGS LAUNCH LIMIT)")
        project.configure()
        spec = json.loads((project.build_dir / "perfband" / "specs" / "t.json").read_text())
        self.assertEqual(spec["arguments"], ["LIMITS", "LAUNCH", "LIMIT"])

    def test_newer_keywords_stay_arguments_unless_their_value_follows(self):
        project = self.project
        project.cmake_lists("add_custom_target(shaders)\nadd_perf_test(NAME t COMMAND x ARGS "
                            "DEPENDS on MAX_DRIFT 3 DEPEND DEPENDS shaders MAX_DRIFT 80 %)")
        project.configure()
        spec = json.loads((project.build_dir / "perfband" / "specs" / "t.json").read_text())
        self.assertEqual(spec["arguments"], ["DEPENDS", "on", "MAX_DRIFT", "3", "DEPEND"])
        self.assertEqual(spec["policy"]["max_drift"], "80 %")

    def test_labels_and_scheduling(self):
        project = self.project
        project.cmake_lists("add_perf_test(NAME t COMMAND x LABELS smoke)")
        project.configure()
        listing = project.check("ctest", "--test-dir", project.build_dir, "--show-only=json-v1")
        [test] = json.loads(listing.stdout)["tests"]
        properties = {item["name"]: item["value"] for item in test["properties"]}
        self.assertEqual(properties["LABELS"], ["host", "perf", "smoke"])
        self.assertTrue(properties["RUN_SERIAL"])

    def test_times_are_typed_as_in_a_baseline(self):
        project = self.project
        project.cmake_lists(
            project.scripted("t", 'FLOOR 6.2 microseconds TIMEOUT "60 sec"')
            + project.scripted("u", "FLOOR 6200NS"))
        project.configure()
        for name in "tu":
            project.script(name, {"a": 1})
        self.assert_passes(project.update())
        self.assertEqual([project.baseline(name)["policy"]["floor"] for name in "tu"],
                         ["6.2 us", "6.2 us"])

    def test_programs_that_one_directory_imports(self):
        project = self.project
        project.write("tool/CMakeLists.txt", """
            add_custom_target(make_tool COMMAND echo the tool is made)
            add_executable(Some::tool IMPORTED)
            set_target_properties(Some::tool PROPERTIES IMPORTED_LOCATION /bin/true)
            add_dependencies(Some::tool make_tool)
            add_perf_test(NAME u COMMAND Some::tool $<TARGET_FILE:Some::tool>)""")
        project.cmake_lists("add_custom_target(x)\nadd_perf_test(NAME t COMMAND x)\n"
                            "add_subdirectory(tool)")
        self.assertNotIn("Warning", project.configure().stdout)
        self.assert_says(project.build("--target", "perfband-programs"), "the tool is made")

    def test_testing_that_is_enabled_too_late(self):
        project = self.project
        project.write("bench/CMakeLists.txt", "add_perf_test(NAME t COMMAND x)")
        project.cmake_lists("", bring_in="find_package(perfband)\nadd_subdirectory(bench)")
        self.assert_says(project.configure(), "before any add_subdirectory()")

    def test_the_projects_own_short_names_are_left_alone(self):
        project = self.project
        project.cmake_lists(
            "add_perf_test()\n" + project.scripted("t").replace("add_perf", "perfband_add")
            + "add_custom_target(update-baselines COMMAND echo their target)",
            bring_in="function(add_perf_test)\nmessage(STATUS \"their function\")\nendfunction()\n"
                     "find_package(perfband REQUIRED)")
        project.script("t", {"a": 1})
        self.assert_says(project.configure(), "their function")
        self.assert_passes(project.update(), "their target")
        self.assert_says(project.ctest(), "--target perfband-update-baselines")
        self.assert_says(project.build("--target", "perfband-update-baselines"), "1 file written")

    def test_a_multi_config_build_keeps_configurations_apart(self):
        project = self.project
        project.cmake_lists(project.scripted("t"))
        project.script("t", {"a": 1})
        project.configure(generator="Ninja Multi-Config")
        self.assert_passes(project.update("--config", "Release"), "1 file written")
        self.assert_passes(project.ctest("-C", "Release"), "pass: t")
        self.assert_passes(project.ctest("-C", "Debug"), "Skipped")
        self.assert_fails(project.ctest(), "ctest -C Release")
        results = project.build_dir / "perfband" / "results"
        self.assertEqual({path.parent.name for path in results.glob("*/t.json")},
                         {"Debug", "Release"})

    @unittest.skipUnless(PROBES.exists(), "this build has no CUDA toolkit")
    def test_a_project_that_gives_its_cuda_architectures_as_flags(self):
        project = self.project
        project.write("k.cu", "")
        project.cmake_lists("add_perf_test(NAME k SOURCES k.cu)", "CXX CUDA")
        lists = project.source / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace("3.25", "3.17"))
        project.configure("-DCMAKE_CUDA_FLAGS=-arch=sm_80", "-DPERFBAND_CUDA=ON")
        self.assertNotIn("generate-code", (project.build_dir / "build.ninja").read_text())
