"""docs/tutorial.md, followed from an empty folder with the page's own files and commands.

The benchmark is real, but no outcome is close: a step either does four times the work, or runs the
very program that it is compared with.
"""

import os
import re

from support import PREFIX, SOURCE, ProjectTest

PAGE = (SOURCE / "docs" / "tutorial.md").read_text(encoding="utf-8")
# A block holds a file if "`NAME`:" stands alone before it.
BLOCKS = re.findall(r"(?:^`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```$", PAGE, re.M | re.S)


class TutorialTest(ProjectTest):
    def follow_the_page(self):
        """Returns the output of each command. Only those marked "# fails" may, and they must."""
        outputs = []
        for file, language, text in BLOCKS:
            if file:
                self.project.write(file, text)
            for line in text.splitlines() if language == "sh" else []:
                done = self.project.run("bash", "-c", line,
                                        PATH=f"{PREFIX / 'bin'}:{os.environ['PATH']}")
                self.assertEqual(done.returncode != 0, line.endswith("# fails"),
                                 f"{line}\n{done.stdout}")
                outputs.append((line, done))
        return outputs

    def test_from_an_empty_folder_to_a_required_check(self):
        outputs = self.follow_the_page()

        def runs_of(command):
            return [done for line, done in outputs if line.startswith(command)]

        unchanged, slower, declared = runs_of("ctest")
        # On a busy machine, a case that passes may be `drifted`.
        self.assert_says(unchanged, "perfband passed: ")
        self.assert_says(slower, "2 regressed; paired with the kept reference")
        self.assert_says(declared, "perfband passed: ")
        self.assert_says(*runs_of("perfband against"), "2 regressed")
        self.assert_says(*runs_of("perfband diff"), "oosens", "saxpy/1024", "saxpy/16384")
        self.assert_says(*runs_of("perfband ci init"), '"perf / gate"')
        self.assertIn("regressed", (self.project.source / "build/report.html").read_text())
        self.assertEqual(self.project.check("git", "status", "--porcelain").stdout, "")
        self.assertIn("\n      labels: ",
                      (self.project.source / ".github/workflows/perf.yml").read_text())

    def test_the_gpu_lines_are_those_of_the_example(self):
        [excerpts] = [text for _, language, text in BLOCKS if language == "cuda"]
        for excerpt in excerpts.split("// ...\n"):
            self.assertIn(excerpt, (SOURCE / "examples/quickstart/saxpy.cu").read_text())
