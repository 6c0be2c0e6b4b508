"""Vulkan and WebGPU on the machine's own driver, with the timestamps of tests/devices."""

import json
import shutil

from support import BUILD, PROFILE, SOURCE, ProjectTest

NO_DRIVER = {"VK_DRIVER_FILES": "/none", "VK_ICD_FILENAMES": "/none",
             "__EGL_VENDOR_LIBRARY_FILENAMES": "/none"}
PROJECT = """
add_executable(bench IMPORTED)
set_target_properties(bench PROPERTIES IMPORTED_LOCATION "${PROJECT_SOURCE_DIR}/bench")
add_perf_test(NAME t TARGET bench %s BUDGET 0 WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}/script"
              DATA script)
"""


class DeviceTest(ProjectTest):
    api = "vulkan"

    def setUp(self):
        self.program = BUILD / "tests/devices" / f"scripted_{self.api}"
        if not self.program.exists():
            self.skipTest(f"{self.api} is not installed; run ci/setup")
        super().setUp()
        self.project.env["PERFBAND_DEVICE_FILE"] = answer = str(self.project.root / "device.json")
        self.project.check(self.program)
        del self.project.env["PERFBAND_DEVICE_FILE"]
        with open(answer) as file:
            if "absence" in json.load(file):
                self.skipTest(f"{self.api} has no driver; run ci/setup")

    def start(self, project=None, keyword="OWN_DEVICE", **script):
        project = project or self.project
        project.env["XDG_CACHE_HOME"] = str(project.root / "cache")  # No shader is cached yet.
        shutil.copy(self.program, project.source / "bench")
        project.cmake_lists(PROJECT % keyword)
        for name, value in {"ticks": 20000, **script}.items():
            project.write(f"script/{name}", str(value))
        project.configure()
        return project

    def by_hand(self, **script):
        output = self.project.root / "out.json"
        self.project.check(self.program, f"--benchmark_out={output}", "--benchmark_filter=n:8",
                           **{f"SCRIPT_{name}": value for name, value in script.items()})
        return json.loads(output.read_text())["benchmarks"][0]


class EachApi:
    def test_ticks_become_time_by_the_period(self):
        row = self.by_hand(ticks=1000, period=52.5)
        self.assertAlmostEqual(row["real_time"], 52500)
        self.assertIn(f"{self.api}-timestamps, warm, 3 samples on ", row["label"])

    def test_faults_are_errors_that_name_the_cause(self):
        faults = {"empty": "about as long as an empty one", "wrong": "correctness check failed",
                  "lost": " lost", "backwards": "longer than the host waited",
                  "null": "a member of the Queue is null", **self.own_faults}
        for fault, message in faults.items():
            with self.subTest(fault):
                self.assertIn(message, self.by_hand(fault=fault).get("error_message", ""))

    def test_a_rare_bad_pair_of_timestamps_spoils_nothing(self):
        for fault in ("zeros", "equal"):
            self.assertAlmostEqual(self.by_hand(fault=fault, every=3)["real_time"], 20000)
        self.assertIn("timestamps of 0", self.by_hand(fault="zeros")["error_message"])

    def test_rounded_timestamps_are_refused_or_widen_the_floor(self):
        self.assertIn("timestamp_quantization", self.by_hand(fault="rounded")["error_message"])
        project = self.start(fault="rounded", ticks=4000000)
        self.assert_passes(project.update())
        case = project.baseline("t", project.result("t")["profile"])["cases"]["product/n:8"]
        self.assertEqual(case["step"], "68.8128 us")

    def test_the_real_kernel_is_measured_from_a_project_of_its_own(self):
        project = self.project
        shutil.copytree(SOURCE / "perf_tests/devices", project.source / "devices")
        project.cmake_lists("add_subdirectory(devices)", "CXX")
        lists = project.source / "devices/CMakeLists.txt"
        lists.write_text(lists.read_text().replace(" SOURCES", " BUDGET 0 SOURCES"))
        project.env["CMAKE_PREFIX_PATH"] = str(SOURCE / ".deps/webgpu")
        project.configure("-DPERFBAND_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=")
        test = f"{self.api}_product"
        project.build("--target", f"perf_{test}")
        project.ctest("-R", test, PERFBAND_RECORD=1)
        # The verdict may be any that the clock leads to.
        self.assertIn(project.verdicts(test)["product/128"], ("new", "unsteady"))

    def test_no_driver_is_a_skip_and_fails_when_strict(self):
        project = self.start()
        self.assert_passes(project.ctest(**NO_DRIVER), "Skipped", "it needs a GPU: ")
        self.assert_fails(project.ctest(**NO_DRIVER, PERFBAND_STRICT=1), "it needs a GPU: ")

    def test_a_kept_reference_outlasts_the_drivers_shader_cache(self):
        project = self.start()
        self.assert_passes(project.update())
        recorded = project.baseline("t", project.result("t")["profile"])["measured_with"]
        self.assertEqual((recorded["timer"], recorded["cache"]), (f"{self.api}-timestamps", "warm"))
        self.assertRegex(recorded["driver"], r"\d")
        self.assert_passes(project.ctest(), "kept reference", "its files are the same")
        shutil.rmtree(project.root / "cache")
        self.assert_passes(project.ctest(SCRIPT_period=1.25), "its files are the same")
        project.write("script/ticks", "30000")
        self.assert_fails(project.ctest(SCRIPT_period=0.5), "kept reference", "+50.0%")


class WebGpu(EachApi, DeviceTest):
    api = "webgpu"
    own_faults = {"no timestamps": "add WGPUFeatureName_TimestampQuery",
                  "invalid": "the body failed: "}


class Vulkan(EachApi, DeviceTest):
    own_faults = {}

    def test_only_the_valid_bits_count(self):
        self.assertAlmostEqual(self.by_hand(bits=36)["real_time"], 20000)
        self.assertIn("has no timestamps", self.by_hand(bits=0)["error_message"])
        self.assertIn("outlasts the device's timestamp counter",
                      self.by_hand(bits=2)["error_message"])


class Profiles(DeviceTest):
    def test_a_software_driver_never_passes_for_a_card(self):
        project = self.start()
        self.assert_passes(project.update(SCRIPT_card="Card (A)"))
        self.assertEqual(project.result("t")["profile"], "card-a")
        self.assert_passes(project.ctest(), "Skipped", "the software driver softpipe")
        self.assert_fails(project.ctest(PERFBAND_STRICT=1), "the software driver softpipe")

        self.assert_passes(project.update())
        self.assertEqual(sorted(path.name for path in (project.source / "baselines").iterdir()),
                         ["card-a", f"softpipe-on-{PROFILE}"])
        self.assert_passes(project.ctest(PERFBAND_STRICT=1))
        self.assert_fails(project.ctest(PERFBAND_STRICT=1, PERFBAND_GPU_PROFILE="card-a"),
                          "fell back to the software driver")

    def test_a_pair_needs_one_device(self):
        project = self.start(ticks=20100)
        base = self.start(self.new_project())
        project.env.update(PERFBAND_BASE=str(base.build_dir), PERFBAND_STRICT="1")
        self.assert_passes(project.ctest(SCRIPT_card="Card"), "paired", "+0.5%")
        self.assert_fails(project.ctest(), "the software driver softpipe")

        self.assert_passes(project.update(PERFBAND_BASE="none"))
        base.write("script/card", "Card")
        self.assert_fails(project.ctest(), "the change fell back to the software driver")
        self.assert_fails(project.ctest(SCRIPT_card="Other"), "it runs on Card")

    def test_a_program_that_hides_its_device_is_an_error(self):
        project = self.start(card="Card")
        self.assert_fails(project.ctest(SCRIPT_fault="second device"), "the test began on Card")
        self.assert_fails(project.ctest(SCRIPT_fault="null"), "no case reached its device", "null")
        self.assert_fails(self.start(keyword="").ctest(), "add OWN_DEVICE")
        project.script("t", {"a": 1})
        project.cmake_lists(project.scripted("t", "OWN_DEVICE"))
        project.configure()
        self.assert_fails(project.ctest(), "the device is unknown")

    def test_a_bundle_runs_elsewhere(self):
        project = self.start(card="Card")
        self.assert_passes(project.update())
        bundle = project.root / "bundle"
        project.check("cmake", "--install", project.build_dir, "--component", "perf-bundle",
                      "--prefix", bundle)
        shutil.rmtree(project.source / "script")
        command = ("ctest", "--test-dir", bundle, "-L", "gpu", "-V")
        self.assert_passes(project.run(*command, PERFBAND_STRICT=1), "20.00 us")
        self.assert_fails(project.run(*command, SCRIPT_period=1.5), "+50.0%")

    def test_against_finds_the_commit_by_the_programs_device(self):
        project = self.start(card="Card")
        self.assert_passes(project.update())
        for command in (("init",), ("add", "."), ("commit", "-m", "Record")):
            project.check("git", *command)
        project.write("script/ticks", "30000")
        self.assert_fails(project.perfband("against", "--build", project.build_dir),
                          "recorded the baselines of 1 test", "+50.0%")


class Projects(ProjectTest):
    def test_an_api_that_is_not_installed_is_a_skip(self):
        project = self.project
        shutil.copytree(SOURCE / "perf_tests/devices", project.source / "devices")
        project.write("kernel.cu", "")
        project.cmake_lists("add_subdirectory(devices)\n"
                            "add_perf_test(NAME cuda SOURCES kernel.cu)\n"
                            "target_compile_definitions(perf_webgpu_product PRIVATE SHADER=1)\n"
                            "target_compile_options(perf_cuda PRIVATE --use_fast_math)\n"
                            "target_link_libraries(perf_cuda PRIVATE CUDA::cublas)\n"
                            "target_sources(perf_cuda PRIVATE kernel.cu)\n"
                            "add_perf_test(NAME registers KERNELS_OF perf_cuda)", "CXX")
        project.configure("-DPERFBAND_VULKAN_LIBRARY=OFF", "-DPERFBAND_WEBGPU_LIBRARY=OFF",
                          "-DPERFBAND_CUDA=OFF")
        project.build()
        causes = ("install libvulkan-dev", "webgpu.h or its library", "is not icpx")
        self.assert_passes(project.ctest("-L", "gpu"), *causes)
        self.assert_fails(project.ctest(PERFBAND_STRICT=1), "5 tests failed out of 5")
        self.assert_passes(project.ctest("-L", "static"), "PERFBAND_CUDA is OFF")
        self.assertEqual(project.run(project.build_dir / "perf_cuda").returncode, 77)
