"""References of schema 1 still pair. One holds a native program, so it is written here."""

import json
import shutil

from pair_support import PairTest

DIGEST = r"""
#include <cstdio>
#include <iostream>
#include <iterator>
#include <string>
int main() {
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  std::printf("%016zx-%zu", std::hash<std::string>()(bytes), bytes.size());
}
"""


class FirstReferences(PairTest):
    def setUp(self):
        super().setUp()
        project = self.start(
            'cost() * number_in(argv[1], 5) * number_in(SOURCE "/built_in", 5)',
            'ARGS "${PROJECT_SOURCE_DIR}/input"', helpers="double cost(void);",
            cmake="add_library(engine SHARED engine.c)\ntarget_link_libraries(bench engine)\n"
                  "add_executable(digest digest.cpp)\nenable_language(CXX)",
            files={"engine.c": "double cost(void) { return 1; }", "input": "1", "built_in": "1",
                   "digest.cpp": DIGEST})
        project.build()
        shutil.rmtree(self.store)
        self.folder = self.store / "tests/t/00000001"
        source, build = project.source, project.build_dir
        digests = {}
        for file in (build / "bench", build / "libengine.so", source / "input",
                     source / "built_in"):
            copy = self.folder / "root" / file.relative_to("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
            digests[str(file)] = project.check("sh", "-c", '"$0" <"$1"', build / "digest",
                                               file).stdout
        figure = {"median": "100.0 us"}
        (self.store / "files").mkdir()
        (self.folder / "reference.json").write_text(json.dumps({
            "schema": 1, "profile": "test-host", "source": str(source), "build": str(build),
            "command": [str(build / "bench")], "arguments": [str(source / "input")],
            "environment": [], "working_directory": str(build), "format": "custom", "filter": "",
            "relative_to": "", "copies": digests, "library_folders": [str(build)], "whole": True,
            "inputs": {**digests, str(build): "folder", str(build / "libc.so.6"): ""},
            "cases": {"a": {"entry": figure, "standing": figure}}}))

    def test_it_pairs_with_its_own_files(self):
        project = self.project
        self.assert_verdict("pass", project.ctest(MACHINE=1.3), "its files are the same")
        self.assert_pair_is_sound()
        project.write("input", "1.1")
        project.write("engine.c", "double cost(void) { return 1.1; }")
        project.build()
        self.assert_verdict("regressed", project.ctest(MACHINE=0.7), "+21.0%")

    def test_what_changed_before_its_first_use_counts(self):
        self.project.write("built_in", "1.3")
        self.assert_verdict("regressed", self.project.ctest(), "built_in, which has changed")

    def test_a_damaged_one_is_dropped(self):
        next(self.folder.rglob("input")).write_text("9")
        self.assert_verdict("pass", self.project.ctest(), "was dropped", "against the baseline")
