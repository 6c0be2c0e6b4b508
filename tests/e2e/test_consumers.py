"""Each way of bringing perfband into a project, through to a pass and a regression."""

import hashlib
import json
import os
import shutil
import tarfile

from consumer_support import OPTIONS, SCRIPTED_CPP, ConsumerTest
from support import BUILD, PERFBAND, SOURCE, ProjectTest


class Consumers(ConsumerTest):
    def test_find_package_in_an_unpacked_cpack_archive(self):
        root = self.project.root
        self.project.check("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", root / "pack")
        with tarfile.open(next(root.glob("pack/perfband-*.tar.gz"))) as archive:
            archive.extractall(root / "unpacked")
        self.play_the_loop("find_package(perfband 0.1 REQUIRED)",
                           f"-DCMAKE_PREFIX_PATH={next(root.glob('unpacked/*'))}",
                           generator="Unix Makefiles")

    def test_fetchcontent_from_a_git_url(self):
        # Building the program takes minutes, so only .ci/run asks for it.
        runner = "" if os.environ.get("PERFBAND_TEST_BUILD_RUNNER") else PERFBAND
        origin = self.project.root / "origin"
        for folder in ("cmake", "runtime"):
            shutil.copytree(SOURCE / folder, origin / folder)
        shutil.copy(SOURCE / "CMakeLists.txt", origin)
        self.project.check("sh", "-c", "git init -qb main && git add . && git commit -qm copy",
                           cwd=origin)
        # The project's own flags and headers must not reach the runner or stop the harness.
        self.project.write("base/error.hpp", "#error this header is the project's")
        self.play_the_loop("add_compile_options(-ffast-math -Werror -Wsign-conversion)\n"
                           "include_directories(.)\n"
                           f'include(FetchContent)\nFetchContent_Declare(perfband GIT_REPOSITORY '
                           f'"{origin.as_uri()}" GIT_TAG main)\n'
                           "FetchContent_MakeAvailable(perfband)", f"-DPERFBAND_RUNNER={runner}")
        self.project.check("cmake", "--install", self.project.build_dir, "--prefix", origin / "p")
        self.assertFalse((origin / "p").exists())

    def test_add_subdirectory_with_a_prebuilt_runner(self):
        self.play_the_loop(f'add_subdirectory("{SOURCE}" perfband)',
                           f"-DPERFBAND_RUNNER={PERFBAND}")

    def test_an_existing_program_and_a_decimal_comma_locale(self):
        project = self.project
        project.check("localedef", "-i", "de_DE", "-f", "UTF-8", project.root / "de_DE.UTF-8")
        project.env.update(LOCPATH=str(project.root), LC_ALL="de_DE.UTF-8", ADOPT_LOCALE="1")
        self.assertEqual(project.check("locale", "decimal_point").stdout, ",\n")
        project.write("bench.cpp", SCRIPTED_CPP)
        project.write("script", "a/1 1234 b 5")
        project.cmake_lists(
            "add_executable(own bench.cpp)\n"
            "target_link_libraries(own benchmark::benchmark_main)\n"
            f"add_perf_test(NAME own TARGET own FILTER ^a {OPTIONS})\n"
            f"add_perf_test(NAME built SOURCES bench.cpp ENVIRONMENT LC_ALL=de_DE.UTF-8 {OPTIONS})",
            "CXX")
        project.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=")
        self.assert_passes(project.update())
        self.assertEqual(project.baseline("own")["cases"], {"a/1": {"median": "1.234 ms"}})
        self.assertEqual(project.baseline("built")["cases"]["a/1"]["median"], "1.234 ms")
        self.assert_passes(project.ctest())
        self.assert_passes(project.run(project.build_dir / "perf_built", "--benchmark_filter=^b"),
                           "b/iterations:1/manual_time")


class Libraries(ProjectTest):
    FIND = "find_package(perfband REQUIRED)\n"

    def harness_command(self, lists, *options, languages="CXX"):
        """How the harness would be compiled in a project that also links a program of its own."""
        project = self.project
        project.write("main.cpp", "")
        project.write("own/CMakeLists.txt", "add_executable(own ../main.cpp)\n"
                      "target_link_libraries(own benchmark::benchmark_main)")
        project.cmake_lists(lists, languages, "")
        project.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options)
        commands = json.loads((project.build_dir / "compile_commands.json").read_text())
        return next(entry["command"] for entry in commands if entry["file"].endswith("turns.cpp"))

    def test_the_projects_own_google_benchmark_is_used_in_any_order(self):
        self.project.write("vendored/CMakeLists.txt", """project(benchmark CXX)
            foreach(name benchmark benchmark_main)
              add_library(${name} STATIC ../main.cpp)
              add_library(benchmark::${name} ALIAS ${name})
              target_compile_definitions(${name} PUBLIC VENDORED)
            endforeach()""")
        add = "add_subdirectory(vendored)\n"
        declare = ("include(FetchContent)\n"
                   'FetchContent_Declare(benchmark SOURCE_DIR "${PROJECT_SOURCE_DIR}/vendored")\n')
        for lists in (add + self.FIND, self.FIND + add, declare + self.FIND,
                      self.FIND + declare + "FetchContent_MakeAvailable(benchmark)\n"):
            with self.subTest(lists):
                self.assertIn("-DVENDORED", self.harness_command(lists + "add_subdirectory(own)"))

    def test_installing_over_an_earlier_release_leaves_none_of_its_sources(self):
        prefix = self.project.root / "prefix"
        for name in ("harness/cuda/old.cpp", "source/runtime/model/old.cpp", "mine.txt"):
            (prefix / "share/perfband" / name).parent.mkdir(parents=True, exist_ok=True)
            (prefix / "share/perfband" / name).write_text("")
        self.project.check("cmake", "--install", BUILD, "--prefix", prefix)
        self.assertEqual(list(prefix.rglob("old.cpp")), [])
        self.assertTrue((prefix / "share/perfband/mine.txt").exists())

    def test_an_fmt_with_either_target_alone_is_used(self):
        project = self.project
        for target in ("fmt::fmt", "fmt::fmt-header-only"):
            project.cmake_lists(f'add_subdirectory("{SOURCE}" perfband)', "CXX",
                                f"add_library({target} INTERFACE IMPORTED)\n"
                                f"target_include_directories({target} INTERFACE own)")
            project.write("own/fmt/format.h", "")
            done = project.configure("-DPERFBAND_HARNESS=OFF", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                                     "-DFETCHCONTENT_FULLY_DISCONNECTED=ON")
            self.assertNotIn("no suitable fmt", done.stdout)
            self.assertIn(f"{project.source}/own",
                          (project.build_dir / "compile_commands.json").read_text())

    def test_an_installed_one_is_there_at_once(self):
        self.harness_command(self.FIND + """add_library(deps::bench ALIAS benchmark::benchmark)
            include(CheckCXXSourceCompiles)
            set(CMAKE_REQUIRED_LIBRARIES benchmark::benchmark)
            check_cxx_source_compiles("int main() {}" links)
            if(NOT links)
              message(FATAL_ERROR "not there")
            endif()
            find_package(benchmark REQUIRED)""")

    def test_else_an_installed_one_is_used_or_a_download(self):
        self.project.write("part/CMakeLists.txt",
                           f"enable_language(CXX)\n{self.FIND}add_subdirectory(../own own)")
        self.assertNotIn("unpacked", self.harness_command("add_subdirectory(part)",
                                                          languages="NONE"))
        for name in ("src/benchmark.cc", "src/benchmark_main.cc", "include/benchmark/benchmark.h"):
            self.project.write(f"unpacked/{name}", "")
        self.assertIn("unpacked/include", self.harness_command(
            self.FIND + "add_subdirectory(own)", "-DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON",
            f"-DFETCHCONTENT_SOURCE_DIR_BENCHMARK={self.project.source}/unpacked"))

    def test_a_download_must_have_its_hash(self):
        project = self.project
        lists = project.write("CMakeLists.txt", "add_library(downloaded INTERFACE)")
        with tarfile.open(project.root / "library.tar", "w") as archive:
            archive.add(lists, "library/CMakeLists.txt")
        digest = hashlib.sha256((project.root / "library.tar").read_bytes()).hexdigest()
        project.cmake_lists(f'_perfband_require(absent 1 downloaded "{project.root}/library.tar" '
                            "${HASH})\nget_target_property(type downloaded TYPE)")
        self.assert_fails(project.run(*project.configure_command(f"-DHASH={digest[::-1]}")),
                          "does not match expected value")
        project.configure(f"-DHASH={digest}")
