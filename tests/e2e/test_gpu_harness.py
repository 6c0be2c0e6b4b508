"""The CUDA harness by hand. On the fake card a kernel takes 1 us more than it spins."""

import json

from fake_gpu import PERF_PROGRAMS, FakeGpuTest

SMALLEST = "[/:](50|100|50000)/|^launch"


class Timing(FakeGpuTest):
    def test_each_kind_of_workload_gets_its_own_time_and_no_more(self):
        found = {name: (round(row["real_time"]), round(row["gpu_span"] * 1e9),
                        round(row["gpu_sum"] * 1e9), row["launches"])
                 for name, row in self.rows("^workload/").items()}
        self.assertEqual(found, {
            "workload/several_kinds": (1004002, 1004002, 1004002, 4),
            "workload/overlapping_streams": (1001000, 1001000, 2002000, 2),
            "workload/non_blocking/0": (505000, 505000, 505000, 5),
            "workload/non_blocking/1": (505000, 505000, 505000, 5),
            "workload/graph": (303000, 303000, 303000, 3),
            "workload/driver_launch": (101000, 101000, 101000, 1),
            "workload/synchronising": (202000, 206000, 202000, 2),
            "workload/with_set_up": (101000, 101000, 101000, 1)})

    def test_a_stream_that_escapes_the_hold_is_timed_without_it(self):
        records = self.project.root / "records.jsonl"
        self.rows("^workload/non_blocking/", PERFBAND_CUDA_RECORDS=records)
        found = [(any("hold_stream" in work["name"] for work in batch["work"]),
                  any("non-blocking stream" in note for note in batch["notes"]))
                 for batch in map(json.loads, records.read_text().splitlines())]
        self.assertEqual(found, [(False, True), (True, False)])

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

    def test_every_cold_cache_is_clean_and_holds_nothing(self):
        times = {name.removeprefix("cold_by/"): round(row["real_time"])
                 for name, row in self.rows("^(cache|cold_by)/").items()}
        self.assertEqual(times, {"cache/warm": 1041, "cache/cold": 2082, "rotating": 2082,
                                 "rotating_in_graph": 2082, "flush_of_persisting": 2082,
                                 "memset": 2082 + 655})

    def test_rotating_copies_outgrow_the_cache_and_reach_the_check(self):
        row = self.row("rotating_copies")
        self.assertEqual((row.get("error_message"), row["copies"]), (None, 2 * 64 + 1))
        self.assertRegex(row["label"], "^cupti, rotating, ")

    def test_a_graph_of_many_calls_gives_the_time_of_one(self):
        traced = self.row("in_graph/2")
        self.assertEqual((round(traced["real_time"]), traced["launches"]), (3000, 1))
        self.assertRegex(traced["label"], "^cupti-graph-100, warm, ")
        self.assertAlmostEqual(self.row("in_graph/2", PERFBAND_CUDA_TIMER="events")["real_time"],
                               3020, 1)

    def test_the_hosts_speed_moves_neither_overlap_nor_span(self):
        for host_ns in (1000, 500000):
            rows = self.rows("^(short_launches|workload/overlapping_streams)/",
                             FAKE_CUDA_HOST_NS=host_ns)
            self.assertEqual([(round(row["real_time"]), round(row["gpu_span"] * 1e9))
                              for row in rows.values()], [(1001000, 1001000), (20000, 20000)])

    def test_a_body_that_cannot_be_held_says_so(self):
        notes = {name: json.loads(row["label"].removeprefix("perfband-cuda:"))["notes"]
                 for name, row in self.rows("^workload/(synchronising|graph)/",
                                            PERFBAND_UNDER_RUNNER=1).items()}
        self.assertEqual(notes["workload/graph"], [])
        self.assertIn("depend on the host's speed", notes["workload/synchronising"][0])

    def test_the_harness_allocates_once_a_process(self):
        path = self.project.root / "counts.jsonl"
        self.rows("^spin/0/", FAKE_CUDA_COUNTS=path)
        self.rows("^spin/", FAKE_CUDA_COUNTS=path)
        self.assertEqual([(counts["allocations"], counts["streams"])
                          for counts in map(json.loads, path.read_text().splitlines())],
                         [(2, 1)] * 2)

    def test_a_reset_of_the_device_spoils_no_later_case(self):
        rows = self.rows("^(spin/2|after_reset|gemm<float, Warp>/n:64)/")
        self.assertEqual([round(row["real_time"]) for row in rows.values()], [3000, 10000, 32000])

    def test_a_family_registers_every_combination(self):
        found = {name: [row[key] for key in ("size", "tile", "by_rows", "first", "n")]
                 for name, row in self.rows("^typed<").items()}
        self.assertEqual(found, {
            "typed<char, 1 << 4>/layout:row/m:1/n:64": [1, 16, 1, 1, 64],
            "typed<char, 1 << 4>/layout:column/m:1/n:64": [1, 16, 0, 1, 64],
            "typed<std::pair<int, int>, 1 << 4>/layout:row/m:1/n:64": [8, 16, 1, 1, 64],
            "typed<std::pair<int, int>, 1 << 4>/layout:column/m:1/n:64": [8, 16, 0, 1, 64]})
        self.assertIn("no axis of numbers named 'size'",
                      self.row("wrong_axis/n:1")["error_message"])

    def test_shapes_vary_together_and_cross_the_other_axes(self):
        found = {name: [row[key] for key in ("density", "M", "N", "batch")]
                 for name, row in self.rows("^shaped/").items()}
        self.assertEqual(found, {
            f"shaped/density:{density}/M:{m}/N:{n}/batch:{batch}": [density, m, n, batch]
            for density in (0.1, 1) for m, n in ((64, 8), (128, 32)) for batch in (2, 8)})

    def test_a_check_says_where_the_values_differ(self):
        self.assertIn("[1] is 5 and not 2", self.row("wrong_values")["error_message"])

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
                                 "shared memory": "128"}})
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

    def test_modes_that_would_give_a_wrong_time(self):
        rows = self.rows("^(bad_mode|reshaped)/")
        self.assertAlmostEqual(rows.pop("reshaped")["real_time"], 12000)
        self.assert_refused(rows, [
            "must call get()", "Cache::warm or Cache::rotating", "from 0 to 10000",
            "not synchronise", "captured nothing", "missed some of the body's work"])

    def test_a_loop_in_a_graph_never_passes_for_its_first_pass(self):
        rows = self.rows("^(spin/2|graph_loop|reshaped)/")
        if "graph_loop" not in rows:
            self.skipTest("the toolkit has no conditional nodes")
        self.assertIn("conditional node", rows["graph_loop"]["error_message"])
        self.assertAlmostEqual(rows["reshaped"]["real_time"], 12000)
        self.assertAlmostEqual(self.row("graph_loop", PERFBAND_CUDA_TIMER="events")["real_time"],
                               10 * (101000 + 1100) + 2000, 0)

    def test_a_batch_that_lost_records_is_taken_three_times(self):
        row = self.row("spin/2", FAKE_CUDA_BAD_BATCHES=2, PERFBAND_UNDER_RUNNER=1)
        self.assertAlmostEqual(row["real_time"], 3000)
        self.assertIn("taken again", row["label"])
        self.assertIn("in each of 3 tries, CUPTI dropped",
                      self.row("spin/2", FAKE_CUDA_BAD_BATCHES=3)["error_message"])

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
                           ({"PERFBAND_GPU_TURN_MS": "10s"}, "a number above 0"),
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
