"""A project that brings perfband in, records, passes and fails."""

from support import SOURCE, ProjectTest

SCRIPTED_CPP = (SOURCE / "tests/e2e/scripted_benchmark.cpp").read_text()
OPTIONS = 'BUDGET 0 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"'


class ConsumerTest(ProjectTest):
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
        self.assert_fails(project.ctest(), "regressed a/1 10.00 us 10.00 us 11.00 us")
