"""Builds perfband from this checkout: conan create packaging/conan"""

import re
from pathlib import Path
from typing import Any

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy

SOURCES = ("CMakeLists.txt", "README.md", "ci/*", "cmake/*", "docs/*", "runtime/*")
# Only the program uses these, so a project is free to use other versions.
LIBRARIES = ("nlohmann_json/[>=3.11 <4]", "fmt/[>=9]", "cli11/[>=2.1 <3]", "expat/[>=2.5 <3]",
             "xxhash/[>=0.8 <1]", "zstd/[>=1.5 <2]", "lz4/[>=1.9 <2]")


class Perfband(ConanFile):  # type: ignore[misc]
    name = "perfband"
    description = "Fails a CTest test when a GPU kernel gets slower"
    settings: Any = "os", "arch", "compiler", "build_type"

    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[1]

    def set_version(self) -> None:
        lists = (self.checkout() / "CMakeLists.txt").read_text()
        self.version = re.findall(r"project\(perfband VERSION ([\d.]+)", lists)[0]

    def export_sources(self) -> None:
        for pattern in SOURCES:
            copy(self, pattern, str(self.checkout()), self.export_sources_folder)

    def requirements(self) -> None:
        # The harness is compiled in the project that uses it.
        self.requires("benchmark/[>=1.7.1 <2]", transitive_headers=True, transitive_libs=True)
        for library in LIBRARIES:
            self.requires(library, visible=False)

    def validate(self) -> None:
        if self.settings.os != "Linux":
            raise ConanInvalidConfiguration("perfband runs only on Linux")

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables.update(PERFBAND_BUILD_TESTS=False, PERFBAND_HARNESS=False,
                                         FETCHCONTENT_FULLY_DISCONNECTED=True,
                                         CMAKE_INSTALL_RPATH_USE_LINK_PATH=True)
        toolchain.generate()
        CMakeDeps(self).generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        # find_package must read perfband's own files, which define add_perf_test.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["share/cmake/perfband"]
        self.cpp_info.includedirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.requires = ["benchmark::benchmark"]
