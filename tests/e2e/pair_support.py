"""A compiled benchmark that prints a time and takes none, for the tests of a pair's guards."""

import ctypes
import platform
import struct

from review_support import ReviewTest

PROGRAM = r"""
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include "code.h"

double number_in(const char* name, double otherwise) {
  FILE* file = name ? fopen(name, "r") : NULL;
  if (file && fscanf(file, "%%lf", &otherwise) != 1) exit(3);
  if (file) fclose(file);
  return otherwise;
}
double files_in(const char* name) {
  DIR* folder = opendir(name);
  int count = -2;
  while (folder && readdir(folder)) ++count;
  return count;
}
%s
int main(int argc, char** argv) {
  const double machine = getenv("MACHINE") ? atof(getenv("MACHINE")) : 1;
  printf("[{\"name\": \"a\", \"unit\": \"us\", \"value\": %%f}]\n", CODE * (%s) * machine);
}
"""
LISTS = """add_executable(bench bench.c)
target_compile_definitions(bench PRIVATE "SOURCE=\\"${PROJECT_SOURCE_DIR}\\"")
%s
add_perf_test(NAME t TARGET bench FORMAT custom TOLERANCE 10%% BUDGET 0 %s)
"""
IS_WATCHED = """int is_watched(void) {
  char text[4096] = ""; FILE* file = fopen("/proc/self/status", "r");
  fread(text, 1, 4095, file); fclose(file);
  return !strstr(text, "TracerPid:\\t0"); }"""
REFUSE, KILL = 0x00050001, 0x80000000


def forbidding_ptrace(action=REFUSE):
    """For Project.restrict: a seccomp filter, as container runtimes and systemd install."""
    number = {"x86_64": 101, "aarch64": 117}[platform.machine()]
    load_number, jump_if_equal, give, allow = 0x20, 0x15, 0x06, 0x7FFF0000
    steps = [(load_number, 0, 0, 0), (jump_if_equal, 0, 1, number), (give, 0, 0, action),
             (give, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl

    def restrict():
        no_new_privileges, set_seccomp, by_filter = 38, 22, 2
        program = struct.pack("HP", len(steps), ctypes.addressof(code))
        if prctl(no_new_privileges, 1, 0, 0, 0) or prctl(set_seccomp, by_filter, program, 0, 0):
            raise OSError("seccomp was refused")
    return restrict


class PairTest(ReviewTest):
    """The one case takes its code's microseconds, times `factor`, times MACHINE."""

    watched = True

    def new_project(self, *arguments, **keywords):
        project = super().new_project(*arguments, **keywords)
        project.restrict = None if self.watched else forbidding_ptrace()
        return project

    def write_project(self, factor="1", options="", cmake="", helpers="", files=None):
        for name, text in (files or {}).items():
            self.project.write(name, text)
        self.project.write("bench.c", PROGRAM % (helpers, factor))
        self.project.write("code.h", "#define CODE 100.0\n")
        self.project.cmake_lists(LISTS % (cmake, options), "C")
        self.project.configure()
        self.store = self.project.build_dir / "perfband/references"
        return self.project

    def start(self, *arguments, **keywords):
        """Writes the project, records it, and commits that on main."""
        project = self.write_project(*arguments, **keywords)
        self.git("init", "-qb", "main")
        self.assert_passes(project.update())
        self.commit("Record")
        return project

    def costs(self, microseconds):
        self.project.write("code.h", f"#define CODE {float(microseconds)}\n")
        self.project.build()

    def edit_lists(self, old, new):
        lists = self.project.source / "CMakeLists.txt"
        self.assertIn(old, lists.read_text())
        lists.write_text(lists.read_text().replace(old, new))
        self.project.build()

    def against(self, *arguments, **env):
        return self.project.perfband("against", *arguments, "--build", self.project.build_dir,
                                     **env)

    def assert_verdict(self, verdict, done, *texts):
        self.assertEqual(self.project.result("t")["verdict"], verdict, done.stdout)
        passes = verdict in ("pass", "improved", "drifted")
        (self.assert_passes if passes else self.assert_fails)(done, *texts)

    def assert_pair_is_sound(self):
        """A harmless edit passes on a slower machine, and slower code fails on a faster one."""
        self.costs(101)
        self.assert_verdict("pass", self.project.ctest(MACHINE=1.3), "with the kept reference")
        self.costs(130)
        self.assert_verdict("regressed", self.project.ctest(MACHINE=0.7), "+30.0%")
        self.costs(100)

    def assert_caught_despite_undeclared_file(self, done):
        """Unwatched, the copy lacks that file and is not kept, so the machine may be to blame."""
        self.assert_verdict("regressed" if self.watched else "unsteady", done, "+30.0%")

    def assert_caught(self, *texts):
        """By plain ctest, and beside a build of the last commit."""
        self.assert_verdict("regressed", self.project.ctest(), *texts)
        self.assert_verdict("regressed", self.against("HEAD"))
