"""The real harness on the fake card, through update-baselines and ctest -L perf."""

import shutil

from fake_gpu import PERF_PROGRAMS, PROFILE, FakeGpuTest

SPIN = "^spin/100/"


class Gate(FakeGpuTest):
    def test_a_real_kernel_is_recorded_passes_and_regresses(self):
        baseline = self.recorded("/50000/", program=PERF_PROGRAMS / "perf_saxpy")
        self.assertEqual(baseline["cases"]["saxpy/50000"]["median"], "41.20 us")
        self.assertLessEqual({"timer": "cupti", "cache": "cold"}.items(),
                             baseline["measured_with"].items())
        self.assert_passes(self.project.ctest(FAKE_CUDA_SCALE=1.04), "of peak bandwidth")
        self.assert_verdicts("pass")
        self.assert_fails(self.project.ctest(FAKE_CUDA_SCALE=1.2),
                          "kernels::device::saxpy: 41.20 us to 49.44 us (+20.0%)",
                          "49.44 us at 1500 MHz is 74160 cycles")
        self.assert_verdicts("regressed")
        self.assert_fails(self.project.ctest(FAKE_CUDA_SCALE=0.5, FAKE_CUDA_FAULT="idle-kernels"),
                          "correctness check failed")
        self.assert_verdicts("error")

    def test_launches_are_gated_exactly_and_the_change_is_named(self):
        self.recorded("^reshaped/", "METRICS launches:lower")
        self.assert_passes(self.project.ctest())
        self.assert_fails(self.project.ctest(PROBE_LAUNCHES=3, PROBE_BLOCKS=8),
                          "probes::device::spin: 1 launch to 3; grid 1 to 8")
        self.assert_verdicts("regressed")

    def test_a_users_label_and_counters_break_nothing(self):
        baseline = self.recorded("^own_label", "METRICS launches:lower rows:higher")
        self.assertEqual(baseline["cases"]["own_label_and_counters"]["metrics"],
                         {"launches": 1, "rows": 7})
        self.assert_passes(self.project.ctest(), "500 GB/s, 50% of peak bandwidth")

    def test_one_timer_never_stands_in_for_the_other(self):
        self.recorded(SPIN)
        self.assert_fails(self.project.ctest(PERFBAND_CUDA_TIMER="events"), "cupti", "events")
        self.assertEqual(self.project.result("gpu")["verdict"], "error")

    def test_events_have_a_floor(self):
        for timer in ("events", "events-unblocked"):
            self.project = self.new_project()
            self.recorded("^spin/10/", f"ENVIRONMENT PERFBAND_CUDA_TIMER={timer}")
            self.assert_passes(self.project.ctest(FAKE_CUDA_SCALE=1.09))
            self.assert_fails(self.project.ctest(FAKE_CUDA_SCALE=1.15))

    def test_the_release_of_cupti_that_can_crash_is_named_with_its_cure(self):
        self.recorded(SPIN)
        words = "CUPTI 13.0.0 can crash", "install CUDA 13.0 Update 1"
        self.assert_passes(self.project.ctest(FAKE_CUDA_FAULT="cupti-13.0.0"), *words)
        self.assert_fails(self.project.ctest(FAKE_CUDA_FAULT="flush-crash"), *words)

    def test_cold_and_warm_cases_share_a_test_but_not_a_baseline(self):
        self.recorded("^cache/")
        self.assert_passes(self.project.ctest())
        path = self.project.baseline_path("gpu", PROFILE)
        path.write_text(path.read_text().replace('"cache": "warm"', '"cache": "cold"'))
        self.assert_fails(self.project.ctest(), "cold", "warm")
        self.assertEqual(self.project.result("gpu")["verdict"], "error")

    def test_no_gpu_is_a_skip_but_a_broken_driver_is_a_failure(self):
        self.gpu_test(SPIN)
        self.assert_passes(self.project.ctest(FAKE_CUDA_INIT=100), "Skipped", "sees no GPU")
        self.assert_passes(self.project.ctest(FAKE_CUDA_INIT=34), "Skipped", "stub")
        self.assert_fails(self.project.ctest(FAKE_CUDA_INIT=100, PERFBAND_STRICT=1))
        self.assert_fails(self.project.ctest(FAKE_CUDA_INIT=999), "driver failed to start")


class CardState(FakeGpuTest):
    def test_lasting_trouble_is_unsteady_and_never_recorded(self):
        baseline = self.recorded(SPIN)
        for env, reason in (({"FAKE_NVML_REASONS": 0x40}, "hardware thermal slowdown"),
                            ({"FAKE_NVML_REASONS": 0x80, "FAKE_CUDA_FAULT": "old-nvml"}, "brake"),
                            ({"FAKE_NVML_OTHERS": 2}, "2 other processes are using the GPU")):
            with self.subTest(reason):
                self.assert_fails(self.project.ctest(FAKE_CUDA_SCALE=1.5, **env), reason)
                self.assertEqual(self.project.result("gpu")["verdict"], "unsteady")
        self.assert_fails(self.project.update(FAKE_CUDA_SCALE=1.5, FAKE_NVML_REASONS=0x20))
        self.assertEqual(self.project.baseline("gpu", PROFILE), baseline)

    def test_a_busy_neighbour_is_seen_whatever_ids_a_container_gives(self):
        self.recorded(SPIN)
        # NVML's samples lag, so a stranger shows only in a round that lasts over a second.
        slow = {"FAKE_CUDA_START_UP": 1.05}
        for env in ({"FAKE_NVML_OUTSIDERS": 1},
                    {"FAKE_NVML_OTHERS": 1, "FAKE_NVML_SAMPLE_IDS": 5000}):
            self.assert_fails(self.project.ctest(**slow, **env), "another process is using the GPU")
        # Its own earlier rounds, an idle process, a desktop and an MPS server are no strangers.
        for index, env in enumerate(({"FAKE_NVML_IDLE": 1, "FAKE_NVML_SAMPLE_IDS": 5000},
                                     {"FAKE_NVML_DESKTOP": 1}, {"FAKE_CUDA_FAULT": "mps"})):
            card = self.shared_card(f"card{index}")
            for _ in range(2):
                self.assert_passes(self.project.ctest(**slow, **card, **env))
                self.assertEqual(len(self.project.result("gpu")["cases"][0]["gpu_rounds"]), 1)

    def test_throttled_rounds_are_retried(self):
        self.recorded(SPIN, "BUDGET 60")
        card = self.shared_card()
        self.assert_passes(self.project.ctest(FAKE_NVML_REASONS=0x20, FAKE_NVML_HOT_ROUNDS=2,
                                              **card))
        clocks = {"sm_mhz": 1500, "memory_mhz": 2000}
        cool = {"before": {**clocks, "clock_reasons": ["idle"]},
                "during": {**clocks, "clock_reasons": []}}
        hot = {**cool, "during": {**clocks, "clock_reasons": ["software thermal slowdown"]},
               "discarded": "the GPU is throttled (software thermal slowdown)"}
        self.assertEqual(self.project.result("gpu")["cases"][0]["gpu_rounds"], [hot, hot, cool])
        self.assert_passes(self.project.perfband("gate", self.project.build_dir))

    def test_the_power_cap_and_an_unknown_state_are_notes(self):
        self.recorded(SPIN)
        self.assert_passes(self.project.ctest(FAKE_NVML_REASONS=0x4), "at its power cap")
        for fault in ("no-nvml", "mute-nvml"):
            self.assert_passes(self.project.ctest(FAKE_CUDA_FAULT=fault), "state is unknown")
            self.assertEqual(self.project.result("gpu")["cases"][0]["gpu_rounds"], [{}])

    def test_a_mig_slice_has_its_own_profile_and_the_cards_throttling(self):
        self.gpu_test(SPIN)
        mig = {"FAKE_CUDA_NAME": "Fake GPU MIG 1g.10gb"}
        self.assert_passes(self.project.update(**mig))
        self.assertRegex(self.project.result("gpu")["profile"], "^fake-gpu-mig-1g.10gb$")
        self.assert_fails(self.project.ctest(FAKE_NVML_REASONS=0x8, **mig), "hardware slowdown")

    def test_the_state_is_that_of_the_visible_card(self):
        cards = {"FAKE_CUDA_NAME": "Fake GPU,Fake GPU", "FAKE_NVML_OTHERS": 1}
        self.recorded(SPIN)
        self.assert_passes(self.project.ctest(CUDA_VISIBLE_DEVICES=1, **cards))
        self.assert_fails(self.project.ctest(CUDA_VISIBLE_DEVICES=0, **cards), "another process")

    def test_doctor_shows_the_state(self):
        self.assert_says(self.project.perfband("doctor", "--time", "1s", FAKE_NVML_OTHERS=1),
                         "Fake GPU, driver 1.2.3 (CUDA 13.0)", "SM clock: 1500 MHz of 2000 MHz",
                         "clock limited by: idle", "another process is using the GPU")


class Pairing(FakeGpuTest):
    def base(self, scale=1):
        base = self.gpu_test(SPIN, f"ENVIRONMENT FAKE_CUDA_SCALE={scale}",
                             project=self.new_project())
        if (self.project.source / "baselines").exists():
            shutil.copytree(self.project.source / "baselines", base.source / "baselines")
        return {"PERFBAND_BASE": base.build_dir}

    def assert_paired(self, verdict):
        cases = self.project.result("gpu")["cases"]
        self.assertEqual([(case["verdict"], case.get("pairing")) for case in cases],
                         [(verdict, "paired")])

    def test_a_partner_is_not_another_process(self):
        self.recorded(SPIN)
        env = {**self.base(), **self.shared_card()}
        self.assert_passes(self.project.ctest(**env))
        self.assert_paired("pass")
        self.assert_fails(self.project.ctest(FAKE_CUDA_SCALE=1.1, **env),
                          "probes::device::spin: 101.0 us to 111.1 us")
        self.assert_paired("regressed")
        self.assert_fails(self.project.ctest(FAKE_NVML_OTHERS=1, **env), "another process")

    def test_a_slower_card_is_drift(self):
        self.recorded(SPIN)
        self.assert_passes(self.project.ctest(FAKE_CUDA_SCALE=1.2, **self.base(1.2)))
        self.assert_paired("drifted")

    def test_throttling_spoils_a_pair(self):
        self.recorded(SPIN)
        self.assert_fails(self.project.ctest(FAKE_NVML_REASONS=0x20, **self.base()), "thermal")
        self.assertEqual(self.project.result("gpu")["verdict"], "unsteady")
        rounds = self.project.result("gpu")["cases"][0]["gpu_rounds"]
        self.assertEqual([entry["during_base"]["clock_reasons"] for entry in rounds],
                         [["software thermal slowdown"]] * 3)

    def test_processes_that_do_not_fit_together_run_one_at_a_time(self):
        self.recorded(SPIN)
        env = {**self.base(), **self.shared_card()}
        self.assert_passes(self.project.ctest(FAKE_CUDA_FAULT="exclusive", **env))
        self.assert_paired("pass")
        self.assert_fails(self.project.ctest(FAKE_CUDA_CONTEXTS=1, FAKE_CUDA_SCALE=1.2, **env))
        self.assert_paired("regressed")
        self.assert_fails(self.project.ctest(FAKE_CUDA_CONTEXTS=0, **env), "out of memory")

    def test_the_matrix_product_is_gated_against_cublas(self):
        program = PERF_PROGRAMS / "perf_gemm_vs_cublas"
        if not program.exists():
            self.skipTest("the toolkit has no cuBLAS")
        baseline = self.recorded(":50/", "RELATIVE_TO Cublas", program)
        self.assertEqual({name: case["ratio"] for name, case in baseline["cases"].items()},
                         {"product<Tiled>/side:50": 2})
        self.assert_passes(self.project.ctest(**self.shared_card()))
        self.assert_fails(self.project.ctest(FAKE_CUDA_SCALE=1.2))
        self.assertEqual(self.project.verdicts("gpu")["product<Tiled>/side:50"], "regressed")
