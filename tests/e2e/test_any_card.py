"""GPU tests whose programs know nothing of perfband, on a machine with no NVIDIA driver."""

import json

from fake_gpu import FakeGpuTest
from support import ProjectTest

STRICT = {"PERFBAND_STRICT": 1}
# Prints the project's time, and the machine's device. Past a count of runs, the device changes.
ENGINE = """#!/bin/sh
[ -z "$CRASH" ] || exit 3
echo >>"$RUNS"
[ "$(wc -l <"$RUNS")" -le "${LOST_AFTER:-999999}" ] || DEVICE=$LATER
printf '[{"name": "work", "unit": "ms", "value": %s, "device": "%s"}]' "$(cat "$1")" "$DEVICE"
"""


def start(project, keyword="OWN_DEVICE", milliseconds=10.25):
    project.write("engine", ENGINE).chmod(0o755)
    project.write("time", str(milliseconds))
    project.env["RUNS"] = "/dev/null"
    project.cmake_lists(f"add_perf_test(NAME t {keyword} FORMAT custom BUDGET 0 "
                        'COMMAND ./engine "${PROJECT_SOURCE_DIR}/time")')
    project.configure()
    return project


class NamedInResults(ProjectTest):
    def test_each_card_has_its_own_baselines(self):
        project = start(self.project)
        radeon = {"DEVICE": "AMD Radeon RX 7900 XTX (RADV NAVI31)"}
        self.assert_passes(project.update(**radeon))
        recorded = project.baseline("t", "amd-radeon-rx-7900-xtx-radv-navi31")
        self.assertEqual(recorded["measured_with"]["device"], radeon["DEVICE"])
        self.assert_passes(project.ctest(**radeon, **STRICT), "kept reference")
        self.assert_fails(project.ctest(DEVICE="Intel(R) Arc(TM) A770", **STRICT), "intel-arc-a770")
        project.write("time", "12.25")
        self.assert_fails(project.ctest(**radeon), "regressed", "+19.5%")
        self.assert_passes(project.perfband("explain", "t", "--build", project.build_dir, **radeon),
                           "10.25 ms in the reference")

    def test_a_swapped_card_is_told_under_a_chosen_profile_and_in_a_host_test(self):
        project = start(self.project)
        self.assert_passes(project.update(DEVICE="Radeon", PERFBAND_GPU_PROFILE="card"))
        self.assert_passes(project.ctest(DEVICE="Arc", PERFBAND_GPU_PROFILE="card"),
                           "the device was Radeon and is now Arc")
        self.assert_passes(start(project, "").update())
        self.assert_passes(project.ctest(DEVICE="Arc"), "name the device Arc", "add OWN_DEVICE")

    def test_a_fall_back_never_passes_for_the_card(self):
        project = start(self.project)
        project.env["PERFBAND_GPU_PROFILE"] = "card"
        self.assert_passes(project.update(DEVICE="Radeon"))
        recorded = project.baseline("t", "card")
        for device, cause in (("cpu", "it ran on the CPU"), ("", "none does now"),
                              ("llvmpipe (LLVM 15.0.6, 256 bits)", "software driver")):
            with self.subTest(device):
                self.assert_passes(project.ctest(DEVICE=device), "Skipped", cause)
                self.assert_fails(project.ctest(DEVICE=device, **STRICT), cause)
                project.update(DEVICE=device)
                self.assertEqual(project.baseline("t", "card"), recorded)

    def test_a_device_that_is_lost_after_the_first_run_is_an_error(self):
        project = start(self.project)
        self.assert_passes(project.update(DEVICE="Radeon"))
        for index, (later, cause) in enumerate((("cpu", "it ran on the CPU"),
                                                ("Arc", "the test began on Radeon"),
                                                ("", "a device that it does not name"))):
            self.assert_fails(project.ctest(DEVICE="Radeon", LATER=later, LOST_AFTER=1,
                                            RUNS=project.root / f"runs{index}",
                                            PERFBAND_BASE="none"), cause)

    def test_gpu_asks_the_program_only_once_a_profile_is_named(self):
        project = start(self.project, "GPU")
        runs = project.root / "runs"
        self.assert_passes(project.ctest(DEVICE="Radeon", RUNS=runs), "Skipped", "use OWN_DEVICE")
        self.assertFalse(runs.exists())
        project.env["PERFBAND_GPU_PROFILE"] = "card"
        self.assert_passes(project.ctest(CRASH=1), "Skipped", "exited with status 3")
        self.assert_passes(project.update(DEVICE="Radeon"))
        self.assert_passes(project.ctest(DEVICE="Radeon", **STRICT))
        self.assert_fails(project.ctest(CRASH=1), "exited with status 3")


class Unnamed(ProjectTest):
    def test_it_needs_a_profile_and_then_recorded_figures(self):
        project = start(self.project)
        self.assert_fails(project.ctest(), "PERFBAND_GPU_PROFILE")
        base = start(self.new_project(), milliseconds=10.26)
        project.env["PERFBAND_GPU_PROFILE"] = "card"
        self.assert_fails(project.ctest(PERFBAND_BASE=base.build_dir, **STRICT),
                          "only recorded figures could show")
        self.assert_passes(project.update(), "check that it really ran on card")
        self.assert_passes(project.ctest(PERFBAND_BASE=base.build_dir, **STRICT), "paired")
        # Both sides fall back alike.
        project.write("time", "100.25")
        base.write("time", "100.26")
        self.assert_fails(project.ctest(PERFBAND_BASE=base.build_dir))


class BesideNvidia(FakeGpuTest):
    def test_another_vendors_figures_are_not_filed_under_it(self):
        project = start(self.project, "GPU")
        self.assert_passes(project.update(DEVICE="Fake GPU"))
        self.assert_fails(project.ctest(DEVICE="AMD Radeon 780M"), "replace GPU with OWN_DEVICE")
        self.assert_fails(project.ctest(DEVICE="cpu"), "it ran on the CPU")

    def test_a_lost_driver_is_still_a_skip(self):
        project = start(self.project, "GPU")
        project.env["PERFBAND_GPU_PROFILE"] = "card"
        self.assert_passes(project.update())
        self.assert_fails(project.ctest(FAKE_CUDA_INIT=100, **STRICT), "it needs a GPU")
        self.assert_passes(project.ctest(FAKE_CUDA_INIT=100, CRASH=1), "Skipped")


class Formats(ProjectTest):
    def start(self, call, script):
        self.project.write("run", "#!/bin/sh\n" + script).chmod(0o755)
        self.project.cmake_lists(f"add_perf_test(NAME t BUDGET 0 {call})")
        self.project.configure()
        return self.project

    def test_a_trace_may_have_a_longer_name_or_lie_in_a_folder(self):
        event = {"ph": "X", "cat": "Session", "name": "model_run", "pid": 1, "ts": 0, "dur": 50}
        project = self.start("FORMAT trace COMMAND ./run {output}",
                             f"echo '{json.dumps([event])}' >\"$1$END\"\n"
                             '[ -z "$FOLDER" ] || { mv "$1" "$1-"; mkdir "$1"; mv "$1-" "$1/a"; }\n'
                             '[ -z "$TWICE" ] || cp "$1" "$1.2"')
        self.assert_passes(project.update(END="_2026.json"))
        for env in ({}, {"FOLDER": 1}):
            self.assert_passes(project.ctest(**env), "range/model_run", "the host's")
        self.assertEqual(project.baseline("t")["policy"]["metrics"]["elapsed"]["tolerance"], "200%")
        self.assert_fails(project.ctest(TWICE=1), "wrote 2 traces")

    def test_catch2s_status_for_skips_is_no_crash(self):
        report = ("<Catch2TestRun><TestCase name='gemm'><Skip>no card</Skip>"
                  "<OverallResult success='true'/></TestCase></Catch2TestRun>")
        project = self.start("FORMAT catch2 OWN_DEVICE COMMAND ./run",
                             f'echo "{report}" >"$4"\nexit "$STATUS"')
        self.assert_passes(project.ctest(STATUS=4), "Skipped", "no card")
        self.assert_fails(project.ctest(STATUS=1), "exited with status 1")

    def test_a_folder_of_plots_is_compared_in_each_plots_own_unit(self):
        for side, figure in (("old", 1.125), ("new", 2.25)):
            self.project.write(f"{side}/latency.csv", f"N,Mine (ms)\n8,{figure}")
            self.project.write(f"{side}/speed.csv", f"N,Mine (GB/s)\n8,{figure}")
        command = ("compare", "old", "new", "--csv-inputs", "N")
        self.assert_fails(self.project.perfband(*command), "regressed Mine/latency/N=8",
                          "improved Mine/speed/N=8")
        self.assert_fails(self.project.perfband(*command, "--csv-unit", "GB/s:higher"),
                          "its headings say ms")

    def test_tritons_cases_keep_the_names_that_an_earlier_release_recorded(self):
        call = "FORMAT triton CSV_INPUTS N COMMAND ./run"
        project = self.start(call, "printf 'N,Mine (ms),Theirs (ms)\\n8,2.125,4.25'")
        self.assert_passes(project.update())
        self.assertEqual(list(project.verdicts("t")), ["Mine/N=8", "Theirs/N=8"])
        path = project.baseline_path("t")
        path.write_text(path.read_text().replace("/N=8", " (ms)/N=8"))
        self.assert_passes(project.ctest())
        self.assertEqual(project.verdicts("t"),
                         {"Mine (ms)/N=8": "pass", "Theirs (ms)/N=8": "pass"})
        path.unlink()
        self.start(call + ' RELATIVE_TO "Theirs (ms)"', (project.source / "run").read_text())
        self.assert_passes(project.update())
        self.assertEqual(project.baseline("t")["cases"]["Mine (ms)/N=8"]["ratio"], 0.5)
