"""Each way of bringing perfband into a project, through to a pass and a regression."""

import shutil
import tarfile

from support import BUILD, PERFBAND, SOURCE, ProjectTest

SCRIPTED_CPP = (SOURCE / "tests/e2e/scripted_benchmark.cpp").read_text()
OPTIONS = 'BUDGET 0 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"'


class Consumers(ProjectTest):
    def play_the_loop(self, bring_in, *options, generator="Ninja"):
        project = self.project
        project.write("bench/bench.cpp", SCRIPTED_CPP)
        project.write("bench/kernel.cu", "")
        project.write("bench/CMakeLists.txt", f"add_perf_test(NAME t SOURCES bench.cpp {OPTIONS})\n"
                      "add_perf_test(NAME kernel SOURCES kernel.cu)")
        project.write("script", "a/1 10")
        project.cmake_lists("add_subdirectory(bench)", "CXX", bring_in)
        project.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=", *options,
                          generator=generator)
        self.assert_passes(project.update("-j2"), "a/1: new, 10.00 us", "it was not built")
        self.assert_passes(project.ctest(), "0 tests failed out of 2")
        project.write("script", "a/1 11")
        self.assert_fails(project.ctest(), "regressed a/1 10.00 us 11.00 us")

    def test_find_package_in_an_unpacked_cpack_archive(self):
        root = self.project.root
        self.project.check("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", root / "pack")
        with tarfile.open(next(root.glob("pack/perfband-*.tar.gz"))) as archive:
            archive.extractall(root / "unpacked")
        self.play_the_loop("find_package(perfband 0.1 REQUIRED)",
                           f"-DCMAKE_PREFIX_PATH={next(root.glob('unpacked/*'))}",
                           generator="Unix Makefiles")

    def test_fetchcontent_from_a_git_url_builds_the_runner(self):
        origin = self.project.root / "origin"
        for folder in ("cmake", "runtime"):
            shutil.copytree(SOURCE / folder, origin / folder)
        shutil.copy(SOURCE / "CMakeLists.txt", origin)
        self.project.check("sh", "-c", "git init -qb main && git add . && git commit -qm copy",
                           cwd=origin)
        # The project's own flags and headers must not reach the runner or stop the harness.
        self.project.write("core/error.hpp", "#error this header is the project's")
        self.play_the_loop("add_compile_options(-ffast-math -Werror -Wsign-conversion)\n"
                           "include_directories(.)\n"
                           f'include(FetchContent)\nFetchContent_Declare(perfband GIT_REPOSITORY '
                           f'"{origin.as_uri()}" GIT_TAG main)\n'
                           "FetchContent_MakeAvailable(perfband)")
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
