"""Each package, built from these sources. This takes long, so only ci/package-check runs it."""

import json
import os
from pathlib import Path

from consumer_support import ConsumerTest
from support import SOURCE

FIND = "find_package(perfband 0.1 REQUIRED)"
# The oldest that the recipe allows.
CONAN_VERSIONS = {"benchmark": "1.7.1", "cli11": "2.1.2", "expat": "2.5.0", "fmt": "9.1.0",
                  "lz4": "1.9.4", "nlohmann_json": "3.11.2", "xxhash": "0.8.1", "zstd": "1.5.4"}


class Packages(ConsumerTest):
    def setUp(self):
        self.project = self.new_project(prefix="perfband-")
        self.root = self.project.root
        self.version = self.project.check(SOURCE / "ci/version").stdout.strip()

    def assert_uses_package_in(self, folder):
        cache = (self.project.build_dir / "CMakeCache.txt").read_text()
        self.assertIn(f"PERFBAND_VERSION:INTERNAL={self.version}\n", cache)
        self.assertRegex(cache, f"perfband_(SOURCE_)?DIR:\\w+={folder}")

    def test_archive(self):
        archive = SOURCE / f"build/release/perfband-{self.version}-linux-x86_64.tar.gz"
        if not archive.exists():
            self.project.check(SOURCE / "ci/pack-release", archive.parent)
        checksum = Path(f"{archive}.sha256").read_text().split()[0]
        self.play_the_loop(f'include(FetchContent)\nFetchContent_Declare(perfband URL "{archive}" '
                           f"URL_HASH SHA256={checksum})\nFetchContent_MakeAvailable(perfband)")
        self.assert_uses_package_in(self.project.build_dir / "_deps")
        self.project.check(SOURCE / "ci/pack-judge", "judge.tar",
                           PERF_PACKAGE=f"{archive.as_uri()}#sha256={checksum}")

    def test_conan(self):
        project = self.project
        project.env["CONAN_HOME"] = str(self.root / "conan")
        project.check("conan", "profile", "detect")
        for name, version in CONAN_VERSIONS.items():
            project.check("conan", "create", "--no-remote", f"--name={name}",
                          f"--version={version}", Path(__file__).with_name("system_library.py"))
        project.check("conan", "create", "--no-remote", SOURCE / "packaging/conan")
        project.check("conan", "install", "--no-remote", f"--requires=perfband/{self.version}",
                      "-g", "CMakeToolchain", "-g", "CMakeDeps", "-of", self.root / "deps")
        self.play_the_loop(FIND, f"--toolchain={self.root}/deps/conan_toolchain.cmake",
                           "-DCMAKE_PREFIX_PATH=")
        self.assert_uses_package_in(self.root / "conan")

    def test_conda(self):
        project = self.project
        project.check("rattler-build", "build", "-r", SOURCE / "packaging/conda",
                      "-c", "conda-forge", "--output-dir", self.root / "channel",
                      PERFBAND_VERSION=self.version)
        project.check("micromamba", "create", "-yq", "-p", self.root / "env",
                      "-c", (self.root / "channel").as_uri(), "-c", "conda-forge", "perfband")
        self.play_the_loop(FIND, f"-DCMAKE_PREFIX_PATH={self.root}/env")
        self.assert_uses_package_in(self.root / "env")

    def test_vcpkg(self):
        """The libraries' ports would download, so empty ones leave CMake to find the system's."""
        project = self.project
        port = json.loads((SOURCE / "packaging/vcpkg/perfband/vcpkg.json").read_text())
        for name in port["dependencies"]:
            if isinstance(name, str):
                self.assertTrue(Path(os.environ["VCPKG_ROOT"], "ports", name).is_dir(), name)
                project.write(f"ports/{name}/vcpkg.json",
                              json.dumps({"name": name, "version": "0"}))
                project.write(f"ports/{name}/portfile.cmake",
                              "set(VCPKG_POLICY_EMPTY_PACKAGE enabled)")
        project.check("vcpkg", "install", "perfband", f"--overlay-ports={SOURCE}/packaging/vcpkg",
                      "--overlay-ports=ports", "--binarysource=clear", "--no-downloads",
                      *(f"--x-{name}-root={self.root}/{name}"
                        for name in ("install", "buildtrees", "packages")),
                      VCPKG_FORCE_SYSTEM_BINARIES=1, VCPKG_DISABLE_METRICS=1)
        self.play_the_loop(FIND, f"-DCMAKE_PREFIX_PATH={self.root}/install/x64-linux")
        self.assert_uses_package_in(self.root / "install")
