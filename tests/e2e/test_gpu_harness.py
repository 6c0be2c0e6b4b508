"""The CUDA harness by hand. On the fake card a kernel takes 1 us more than it spins."""

import json

from fake_gpu import PERF_PROGRAMS, FakeGpuTest

SMALLEST = "/(50|100|50000)/|^launch"


class Timing(FakeGpuTest):
    def test_each_kind_of_workload_gets_its_own_time_and_no_more(self):
        found = {name: (round(row["real_time"]), round(row["gpu_span"] * 1e9),
                        round(row["gpu_sum"] * 1e9), row["launches"])
                 for name, row in self.rows("^workload/").items()}
        self.assertEqual(found, {
            "workload/several_kinds": (1004002, 1004002, 1004002, 4),
            "workload/overlapping_streams": (1005000, 1005000, 2002000, 2),
            "workload/graph": (303000, 303000, 303000, 3),
            "workload/driver_launch": (101000, 101000, 101000, 1),
            "workload/synchronising": (202000, 206000, 202000, 2),
            "workload/with_set_up": (101000, 101000, 101000, 1)})

    def test_outliers_do_not_move_the_median(self):
        for timer, nanoseconds in (("cupti", 11000), ("events", 13000)):
            row = self.row("spin/10", FAKE_CUDA_FAULT="outliers", PERFBAND_CUDA_TIMER=timer)
            self.assertAlmostEqual(row["real_time"], nanoseconds, 1)

    def test_the_blocking_kernel_hides_the_hosts_launch_time(self):
        times = [self.row("spin/10", PERFBAND_CUDA_TIMER=timer)["real_time"]
                 for timer in ("events", "events-unblocked")]
        self.assertEqual([round(time) for time in times], [13000, 17000])

    def test_work_on_the_default_stream_is_timed(self):
        for timer, nanoseconds in (("cupti", 10000), ("events", 12000)):
            row = self.row("on_default_stream", PERFBAND_CUDA_TIMER=timer)
            self.assertAlmostEqual(row["real_time"], nanoseconds, 1)

    def test_a_wall_clock_that_is_being_corrected_stretches_nothing(self):
        row = self.row("spin/100", FAKE_CUDA_FAULT="slewed-clock")
        self.assertAlmostEqual(row["real_time"], 101000)

    def test_the_cache_is_flushed_unless_it_is_to_be_warm(self):
        rows = self.rows("^cache/")
        self.assertAlmostEqual(rows["cache/cold"]["real_time"] / rows["cache/warm"]["real_time"], 2)

    def test_sampling_stops_at_the_count_or_the_cap(self):
        found = [(row["set_ups"], row["bodies"], row["checked"])
                 for row in self.rows("^counted_calls/").values()]
        self.assertEqual(found, [(4, 4, 4), (21, 21, 21)])

    def test_a_template_with_commas_registers(self):
        self.assertAlmostEqual(self.row("templated<3000, 4000>")["real_time"], 8000)

    def test_only_the_runner_is_sent_the_details(self):
        self.assertRegex(self.row("spin/2")["label"], r"^cupti, cold, \d+ samples on Fake GPU$")
        label = self.row("in_another_locale", PERFBAND_UNDER_RUNNER=1)["label"]
        details = json.loads(label.removeprefix("perfband-cuda:"))
        self.assertEqual((details["card"]["sm_mhz"], details["peak_bandwidth"]), (1500, 1e12))

    def test_records_are_kept_on_request_even_if_refused(self):
        path = self.project.root / "records.jsonl"
        self.rows("^(spin/2|workload/several_kinds|refused/other_thread)/",
                  PERFBAND_CUDA_RECORDS=path)
        good, mixed, refused = map(json.loads, path.read_text().splitlines())
        kernels = [work for work in good["work"] if "spin" in work["name"]]
        self.assertEqual({work["end_ns"] - work["start_ns"] for work in kernels}, {3000})
        self.assertEqual(sorted(good["sample_of_call"][str(work["call"])] for work in kernels),
                         list(range(1, good["samples"] + 1)))
        self.assertEqual({share["name"]: share["shape"] for share in mixed["breakdown"]}, {
            "[copy on device]": {"bytes": "1024"}, "[memset]": {"bytes": "1024"},
            kernels[0]["name"]: {"grid": "1", "block": "1", "registers": "16",
                                 "shared memory": "128", "local memory": "8"}})
        self.assertTrue(any(str(work["call"]) not in refused["sample_of_call"]
                            for work in refused["work"]))


class Refusals(FakeGpuTest):
    def assert_refused(self, rows, expected):
        self.assertEqual(len(rows), len(expected), rows)
        for row, words in zip(rows.values(), expected):
            self.assertIn(words, row.get("error_message", ""), row)

    def test_bad_workloads(self):
        self.assert_refused(self.rows("^refused/"), [
            "'probes::device::spin(unsigned long long)' ran on the GPU", "ran no kernel",
            "do the same work", "the body failed: invalid configuration",
            "cudaLaunchKernel_v7000 failed in the body with CUDA error 9", "correctness check",
            "before measure() failed: out of memory", "illegal memory access"])

    def test_an_ignored_error_is_refused_only_if_work_was_lost(self):
        self.assertIn("cuLaunchKernel failed in the body",
                      self.row("ignored_driver_error").get("error_message", ""))
        self.assertAlmostEqual(self.row("polling")["real_time"], 10000)

    def test_a_failed_case_spoils_the_next_only_if_it_crashed(self):
        rows = self.rows("^(refused/unchecked_allocation|refused/no_work|reshaped)/")
        self.assertAlmostEqual(rows["reshaped"]["real_time"], 12000)
        self.assertIn("an earlier case",
                      self.rows("^(refused/crash|reshaped)/")["reshaped"]["error_message"])

    def test_misuse(self):
        self.assert_refused(self.rows("^misuse/"), [
            "called twice", "did not call", "needs another card", "at least 1", "Iterations()",
            "Threads()", "PERFBAND_CUDA_BENCHMARK, not BENCHMARK"])

    def test_faults_of_cupti_never_fall_back_to_events(self):
        for fault, words in (("dropped", "dropped or left incomplete"),
                             ("incomplete", "dropped or left incomplete"),
                             ("no-timestamps", "no timestamps"),
                             ("profiler", "a profiler or debugger already holds CUPTI")):
            with self.subTest(fault):
                self.assert_refused(self.rows("^spin/(2|10)/", FAKE_CUDA_FAULT=fault), [words] * 2)

    def test_events_leave_cupti_to_a_profiler(self):
        row = self.row("spin/10", FAKE_CUDA_FAULT="profiler", PERFBAND_CUDA_TIMER="events")
        self.assertAlmostEqual(row["real_time"], 13000, 1)
        self.assertNotIn("launches", row)

    def test_a_body_that_synchronises_cannot_be_held_back(self):
        name = "workload/synchronising"
        self.assertIn("would deadlock",
                      self.row(name, PERFBAND_CUDA_TIMER="events")["error_message"])
        self.assertAlmostEqual(self.row(name, PERFBAND_CUDA_TIMER="events-unblocked")["real_time"],
                               212000, 1)

    def test_a_body_that_fills_the_launch_queue_cannot_be_held_back(self):
        self.assertIn("fills the launch queue",
                      self.row("many_launches", PERFBAND_CUDA_TIMER="events")["error_message"])
        self.assertEqual(self.row("many_launches")["launches"], 2000)

    def test_bad_settings(self):
        for env, words in (({"PERFBAND_CUDA_TIMER": "event"}, "cupti, events or events-unblocked"),
                           ({"PERFBAND_CUDA_RECORDS": self.project.root}, "cannot write"),
                           ({"FAKE_CUDA_INIT": 100}, "looking for a GPU failed")):
            self.assert_refused(self.rows("^spin/2/", **env), [words])


class PerfKernels(FakeGpuTest):
    """The fake library runs these kernels' source on the host."""

    def test_each_passes_its_check_and_fails_it_when_the_kernel_does_nothing(self):
        programs = [path for path in PERF_PROGRAMS.glob("perf_*") if path.is_file()]
        self.assertGreaterEqual(len(programs), 6)
        for program in programs:
            with self.subTest(program.name):
                rows = self.rows(SMALLEST, program)
                self.assertEqual({row.get("error_message") for row in rows.values()}, {None})
                first = next(iter(self.rows(SMALLEST, program,
                                            FAKE_CUDA_FAULT="idle-kernels").values()))
                self.assertIn("correctness check failed", first["error_message"])
