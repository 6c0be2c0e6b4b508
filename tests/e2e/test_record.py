"""A partner must come near the figure that was recorded for it, and results hold real times."""

import json

from pair_support import PairTest


class Record(PairTest):
    def test_a_partner_far_from_the_record_vouches_for_nothing(self):
        project = self.start()
        for code in (100, 101):
            self.costs(code)
            self.assert_verdict("pass", project.ctest(MACHINE=1.3))
            self.assert_verdict("drifted", project.ctest(MACHINE=1.45))
            self.assert_verdict("unsteady", project.ctest(MACHINE=1.6), "never came within 50% of "
                                "the recorded 100.0 us (its best was 160.0 us)", "PERFBAND_FORCE=1")
            self.assert_verdict("unsteady", self.against("main", MACHINE=1.6), "the base never")
        self.assert_fails(project.perfband("gate", project.build_dir), "unsteady")
        self.assert_fails(project.update(MACHINE=1.6), "not recorded", "PERFBAND_FORCE=1")
        self.assert_verdict("unsteady", project.ctest(MACHINE=1.6))

        self.assert_passes(project.update(MACHINE=1.6, PERFBAND_FORCE=1))
        self.assert_verdict("pass", project.ctest(MACHINE=1.6))
        self.assert_verdict("pass", self.against("main", MACHINE=1.6))
        self.assert_says(project.perfband("diff", "main"), "Loosens the gate")

    def test_the_limit_is_policy_and_widening_it_shows(self):
        project = self.start()
        self.assertEqual(project.baseline("t")["policy"]["max_drift"], "50%")
        self.edit_lists("BUDGET 0", "BUDGET 0 MAX_DRIFT 100%")
        self.assert_verdict("unsteady", project.ctest(MACHINE=1.6))
        self.assert_passes(project.update())
        self.assert_verdict("drifted", project.ctest(MACHINE=1.6))
        self.assert_says(project.perfband("diff", "main"), "Loosens the gate", "50%", "100%")

        self.edit_lists("MAX_DRIFT 100%", "MAX_DRIFT 20%")
        self.assert_verdict("unsteady", project.ctest(MACHINE=1.3), "within 20%")

    def test_an_earlier_releases_baseline_warns_until_its_next_update(self):
        project = self.start()
        baseline = project.baseline("t")
        del baseline["policy"]["max_drift"], baseline["origin"]
        project.baseline_path("t").write_text(json.dumps(baseline))
        self.commit("As an earlier release wrote it")
        self.assert_verdict("drifted", project.ctest(MACHINE=2), "will fail once an update")
        self.assert_passes(project.perfband("gate", project.build_dir))
        self.assert_passes(project.update())
        self.assert_verdict("unsteady", project.ctest(MACHINE=2))
        self.assertNotIn("Loosens", project.perfband("diff", "main").stdout)
        self.commit("Update")
        project.baseline_path("t").write_text(json.dumps(baseline))
        self.assert_says(project.perfband("diff", "main"), "Loosens the gate")

    def test_results_and_reports_hold_both_sides_real_times(self):
        project = self.start()
        self.costs(120)
        done = project.ctest(MACHINE=1.25)
        self.assert_verdict("regressed", done, "100.0 us 125.0 us 150.0 us +20.0%")
        check = project.result("t")["cases"][0]["checks"][0]
        for key, seconds in dict(baseline=100, partner=125, measured=150, scaled=120).items():
            self.assertAlmostEqual(check[key] * 1e6, seconds)
        for form in ("terminal", "markdown", "html"):
            report = project.perfband("report", project.build_dir, "--format", form)
            self.assert_says(report, "125.0", "150.0")
            self.assertNotIn("120.0", report.stdout)

    def test_a_partner_that_failed_is_in_the_first_line(self):
        project = self.start('CODE == 100 && getenv("BROKEN") ? raise(SIGKILL) : 1')
        self.costs(101)
        for done in (project.ctest(BROKEN=1), self.against("main", BROKEN=1)):
            self.assert_passes(done)
        self.assertIn("partner_failed", project.result("t")["note_codes"])
        shown = [project.perfband("run", project.build_dir, "t", BROKEN=1),
                 project.perfband("gate", project.build_dir),
                 project.perfband("report", project.build_dir, "--format", "markdown")]
        for done in shown:
            self.assertRegex(done.stdout.splitlines()[0], "partner.* failed")
