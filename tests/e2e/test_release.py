"""The release's number, and a package in place of the judge's build."""

import hashlib
import json
import tarfile

from support import PREFIX, SOURCE, ProjectTest


class Release(ProjectTest):
    def setUp(self):
        super().setUp()
        self.version = self.project.check(SOURCE / "ci/version").stdout.strip()

    def test_everything_has_one_number(self):
        self.assertEqual(self.project.perfband("--version").stdout, f"perfband {self.version}\n")
        # vcpkg reads only a literal.
        port = json.loads((SOURCE / "packaging/vcpkg/perfband/vcpkg.json").read_text())
        self.assertEqual(port["version"], self.version)

    def test_find_package_takes_this_release_for_earlier_ones_only(self):
        for asked, check in (("0.1", self.assert_passes), (self.version, self.assert_passes),
                             ("99", self.assert_fails)):
            self.project.cmake_lists("", bring_in=f"find_package(perfband {asked} REQUIRED)")
            check(self.project.run(*self.project.configure_command()))

    def pack_judge(self, folder, checksum=None):
        package = self.project.root / "package.tar"
        with tarfile.open(package, "w") as archive:
            archive.add(folder, "perfband-any")
        checksum = checksum or hashlib.sha256(package.read_bytes()).hexdigest()
        return self.project.run(SOURCE / "ci/pack-judge", "judge.tar",
                                PERF_PACKAGE=f"file://{package}#sha256={checksum}")

    def test_a_package_is_the_judge_if_its_checksum_and_number_are_right(self):
        self.project.write("old/bin/perfband", "#!/bin/sh\necho perfband 0.1.0").chmod(0o755)
        old = self.project.source / "old"
        self.assert_fails(self.pack_judge(old), "holds perfband 0.1.0", "move both together")
        self.assert_fails(self.pack_judge(old, "0" * 64), "another checksum")
        self.assert_fails(self.pack_judge(old, "short"), "then #sha256=")
        self.assertFalse((self.project.source / "judge.tar").exists())
        self.assert_passes(self.pack_judge(PREFIX))
        self.project.check("tar", "-xf", "judge.tar")
        self.assert_passes(self.project.run("judge/bin/perfband", "--version"), self.version)
