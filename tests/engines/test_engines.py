"""Real engines on the CPU. These depend on the clock, so only ci/engine-check runs them."""

import os
import shutil
import unittest
from pathlib import Path

from support import SOURCE, ProjectTest

PYTHON = Path(os.environ["ENGINES_ENV"]) / "bin" / "python"
BACKEND_OPS = os.environ.get("TEST_BACKEND_OPS")


class Engines(ProjectTest):
    def edit(self, name, old, new):
        path = self.project.source / name
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def prove(self, test, case, harmless_edit, slowdown):
        """The project has OWN_DEVICE, which must not pass on the CPU, and then does without."""
        project = self.project
        project.configure(f"-DPython3_EXECUTABLE={PYTHON}")
        self.assert_passes(project.ctest(), "Skipped", "it ran on the CPU")
        self.assert_fails(project.ctest(PERFBAND_STRICT=1, PERFBAND_GPU_PROFILE="card"),
                          "it ran on the CPU")
        self.edit("CMakeLists.txt", "OWN_DEVICE FORMAT", "FORMAT")
        project.configure()
        self.assert_passes(project.update(), "kept reference")
        for edit, verdicts in ((harmless_edit, ("pass", "drifted")), (slowdown, ("regressed",))):
            self.edit(*edit)
            done = project.ctest()
            print("", *(line for line in done.stdout.splitlines() if case in line), sep="\n")
            self.assert_says(done, "paired with the kept reference")
            self.assertIn(project.verdicts(test)[case], verdicts, done.stdout)

    def test_pytorch(self):
        shutil.copytree(SOURCE / "examples" / "pytorch", self.project.source, dirs_exist_ok=True)
        self.project.env["OMP_NUM_THREADS"] = "1"
        self.prove("attention", "range/attention/512", ("attention.py", "scores", "logits"),
                   ("attention.py", "logits.softmax(-1)", "logits.softmax(-1).log().softmax(-1)"))

    def test_onnx_runtime(self):
        shutil.copy(Path(__file__).with_name("profile_onnx.py"), self.project.source)
        self.project.cmake_lists(
            'add_perf_test(NAME model OWN_DEVICE FORMAT trace FILTER "^range/" TOLERANCE 10% '
            f'BUDGET 30 COMMAND "{PYTHON}" -B '
            '"${PROJECT_SOURCE_DIR}/profile_onnx.py" {output})')
        self.prove("model", "range/model_run", ("profile_onnx.py", "weights", "matrix"),
                   ("profile_onnx.py", "LAYERS = 1", "LAYERS = 2"))

    @unittest.skipUnless(BACKEND_OPS, "TEST_BACKEND_OPS names no program")
    def test_llama_cpp(self):
        operation = "type=f32,ne=[4096,1,1,1],nr=[1,512,1,1],nf=1,perm1=0,src_overlap=0"
        script = f'#!/bin/sh\n# ADD\nexec "{BACKEND_OPS}" perf -b CPU -o ADD -p "nr=.1,512,"\n'
        self.project.write("ops.sh", script).chmod(0o755)
        self.project.cmake_lists("add_perf_test(NAME ops OWN_DEVICE FORMAT test-backend-ops "
                                 "TOLERANCE 20% BUDGET 100 COMMAND ./ops.sh)")
        # The program is given, so the slowdown is in how it is run: on one core.
        self.prove("ops", f"ADD({operation})", ("ops.sh", "# ADD", "# One operation"),
                   ("ops.sh", "exec ", "exec taskset -c 0 "))
