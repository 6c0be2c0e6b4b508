"""A small slowdown is confirmed on fresh copies of both sides, with their code shifted."""

import platform
import shutil
import unittest

from pair_support import PairTest

# Which quarter of its cache line a function starts in.
QUARTER = "int quarter(void* code) { return (unsigned long)code / 16 % 4; }\n"
# Each edit moves the function by 16 bytes.
PLACED = """#include "code.h"
#define TEXT(x) #x
#define PADDING(bytes) ".skip " TEXT(bytes) "\\n"
__asm__(".text\\n.p2align 6\\n" PADDING(MOVE) ".globl hot\\nhot: ret");
"""
IN_PROGRAM = "target_sources(bench PRIVATE placed.c)"
IN_LIBRARY = "add_library(placed SHARED placed.c)\ntarget_link_libraries(bench placed)"
TWO_CASES = '#include <stdio.h>\n#include "code.h"\nvoid hot(void);\n' + QUARTER + r"""
#define CASE(name) "{\"name\": \"" name "\", \"unit\": \"us\", \"value\": %f}"
int main(void) {
  const int moved = quarter(hot) == 1;
  printf("[" CASE("lucky") "," CASE("unlucky") "]", CODE * (moved ? 0.9 : 1), moved ? 115. : 100.);
}
"""
DEMANDING = r"""
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>
#include "code.h"
struct Shape { virtual int sides() const = 0; };
extern const Shape& shape();
extern thread_local int calls;
extern int pick(int);
static const char* const names[] = {"a", "b", "c"};
static const std::string unit = "us";
int main(int argc, char**) {
  int sum = 0;
  std::thread([&] { try { pick(-argc); } catch (const std::range_error&) { sum = calls; } }).join();
  for (int n = 0; n < 7; ++n) sum += pick(n) + shape().sides();
  if (sum != 8 + 16 + 10 + 30 + 14 + 10 + 26 + 8 + 7 * 4 || calls != 14) return 3;
  std::printf("[{\"name\": \"%s\", \"unit\": \"%s\", \"value\": %f}]", names[argc - 1],
              unit.c_str(), CODE);
}
"""
DEMANDING_LIBRARY = """
#include <stdexcept>
struct Shape { virtual int sides() const = 0; };
struct Square : Shape { int sides() const override { return 4; } };
const Shape& shape() { static Square square; return square; }
thread_local int calls = 7;
__attribute__((target_clones("default", "sse4.2"))) int twice(int n) { return 2 * n; }
int pick(int n) {
  ++calls;
  switch (n) {
    case 0: return twice(calls); case 1: return calls + 1; case 2: return calls * 3;
    case 3: return calls ^ 5; case 4: return calls - 2; case 5: return calls << 1; case 6: return 8;
  }
  throw std::range_error("no such case");
}
"""


@unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 code is shifted")
class Layouts(PairTest):
    def start_placed(self, factor, cmake=IN_PROGRAM):
        project = self.write_project(factor, cmake=cmake, helpers="void hot(void);\n" + QUARTER,
                                     files={"placed.c": PLACED})
        self.edit(100, 0)
        self.assert_passes(project.update())
        return project

    def edit(self, cost, move):
        self.project.write("code.h", f"#define CODE {cost}.0\n#define MOVE {move}\n")
        self.project.build()

    def assert_no_copy_is_left(self):
        self.assertEqual(list(self.project.root.rglob(".perfband-*")), [])

    def test_moved_code_is_a_note_and_more_work_still_fails(self):
        for cmake in (IN_PROGRAM, IN_LIBRARY):
            with self.subTest(cmake):
                self.project = self.new_project()
                project = self.start_placed("quarter(hot) == 1 ? 1.15 : 1", cmake)
                self.edit(100, 16)
                self.assert_verdict("pass", project.ctest(), "by +15.0% as built, but by +0.0%")
                self.assert_passes(project.update(), "unchanged")
                self.assert_verdict("pass", project.ctest())
                self.edit(115, 32)
                done = project.ctest()
                self.assert_verdict("regressed", done, "+15.0%")
                self.assertNotIn("merely moved", done.stdout)
                self.assert_no_copy_is_left()

    def test_a_library_is_also_shifted_against_its_program(self):
        # Each run notes how far apart the two lie within a page.
        project = self.start_placed(
            'getenv("LOG") && strstr(argv[0], ".tmp") ? fprintf(fopen(getenv("LOG"), "a"), '
            '"%lu\\n", ((unsigned long)hot - (unsigned long)main) % 4096) > 0 : 1', IN_LIBRARY)
        self.edit(115, 0)
        log = project.root / "distances"
        self.assert_verdict("regressed", project.ctest(LOG=log))
        self.assertGreater(len(set(log.read_text().split())), 2)

    def test_a_lucky_layout_is_not_recorded_as_a_gain(self):
        project = self.start_placed("quarter(hot) == 1 ? 0.87 : 1")
        self.edit(100, 16)
        self.assert_verdict("pass", project.ctest(), "by -13.0% as built")

    def test_once_one_case_has_moved_a_lucky_layout_hides_no_slowdown_in_another(self):
        project = self.write_project(cmake=IN_PROGRAM, files={"placed.c": PLACED})
        project.write("bench.c", TWO_CASES)
        self.edit(100, 0)
        self.assert_passes(project.update())
        self.edit(100, 16)
        self.assert_verdict("pass", project.ctest())
        self.edit(118, 16)
        self.assert_verdict("regressed", project.ctest(), "by +6.2% as built, but by +18.0%")

    def test_a_large_slowdown_fails_whatever_its_cause(self):
        project = self.start_placed("quarter(hot) == 1 ? 1.3 : 1")
        self.edit(100, 16)
        self.assert_verdict("regressed", project.ctest(), "+30.0%")

    def test_an_unlucky_file_is_a_note(self):
        project = self.start_placed('getenv("UNLUCKY") && !strstr(argv[0], "references") && '
                                    '!strstr(argv[0], ".tmp") ? 1.15 : 1')
        self.edit(100, 16)
        self.assert_verdict("pass", project.ctest(UNLUCKY=1), "as built")

    def test_code_that_needs_aligned_data_is_shifted_in_coarser_steps(self):
        project = self.start_placed("quarter(hot) % 2 ? (abort(), 0) : quarter(hot) ? 1.15 : 1")
        self.edit(100, 32)
        self.assert_verdict("pass", project.ctest(), "as built")
        self.edit(115, 0)
        self.assert_verdict("regressed", project.ctest())

    def test_copies_that_crash_or_skip_their_work_excuse_nothing(self):
        for copy in ("(abort(), 0)", "50 / CODE"):
            with self.subTest(copy):
                self.project = self.new_project()
                project = self.start_placed(f'strstr(argv[0], ".tmp") ? {copy} : 1')
                self.edit(115, 0)
                self.assert_verdict("regressed", project.ctest(), "+15.0%")
                self.assert_no_copy_is_left()

    def test_a_program_that_cannot_be_shifted_says_that_moved_code_may_be_the_cause(self):
        fixed_address = "\ntarget_link_options(bench PRIVATE -no-pie)"
        project = self.start_placed("1", IN_PROGRAM + fixed_address)
        self.edit_lists("10%", "5%")
        self.edit(108, 0)
        self.assert_verdict("regressed", project.ctest(), "merely moved")

    def test_shifted_programs_run_whatever_they_use_and_however_they_were_linked(self):
        project = self.project
        project.write("bench.cpp", DEMANDING)
        project.write("shapes.cpp", DEMANDING_LIBRARY)
        project.cmake_lists("add_library(shapes SHARED shapes.cpp)\n"
                            "add_executable(bench bench.cpp)\n"
                            "target_link_libraries(bench shapes pthread)\n"
                            "add_perf_test(NAME t TARGET bench FORMAT custom BUDGET 0)", "CXX")
        linkers = [f"-fuse-ld={name}" for name in ("gold", "lld") if shutil.which(f"ld.{name}")]
        for flags in ("-Wl,-z,lazy", "-s -Wl,-z,now,-z,pack-relative-relocs", *linkers):
            with self.subTest(flags):
                project.write("code.h", "#define CODE 100.0\n")
                project.configure("-DPERFBAND_HARNESS=OFF", f"-DCMAKE_EXE_LINKER_FLAGS={flags}",
                                  f"-DCMAKE_SHARED_LINKER_FLAGS={flags}")
                self.assert_passes(project.update(PERFBAND_FORCE=1))
                self.costs(108)
                done = project.ctest()
                self.assert_verdict("regressed", done)
                self.assertNotIn("merely moved", done.stdout)
