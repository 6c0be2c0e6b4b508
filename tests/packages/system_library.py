"""A Conan recipe that stands in for Conan Center's, with the same targets and Debian's files."""

from conan import ConanFile
from conan.tools.files import copy

# By package: its CMake package and target, its headers and its library.
LIBRARIES = {
    "benchmark": ("benchmark", "benchmark::benchmark", "benchmark/*", "benchmark"),
    "cli11": ("CLI11", "CLI11::CLI11", "CLI/*", None),
    "expat": ("EXPAT", "EXPAT::EXPAT", "expat*.h", "expat"),
    "fmt": ("fmt", "fmt::fmt", "fmt/*", "fmt"),
    "lz4": ("lz4", "LZ4::lz4_static", "lz4*.h", "lz4"),
    "nlohmann_json": ("nlohmann_json", "nlohmann_json::nlohmann_json", "nlohmann/*", None),
    "xxhash": ("xxHash", "xxHash::xxhash", "xxh*.h", None),
    "zstd": ("zstd", "zstd::libzstd_static", "zstd*.h", "zstd")}


class SystemLibrary(ConanFile):
    settings = "os", "arch"

    def package(self):
        _, _, headers, library = LIBRARIES[self.name]
        copy(self, headers, "/usr/include", f"{self.package_folder}/include")
        if library:
            self.run(f'mkdir "{self.package_folder}/lib" && cp -L "$(c++ -print-file-name='
                     f'lib{library}.so)"* "{self.package_folder}/lib"')

    def package_info(self):
        package, target, _, library = LIBRARIES[self.name]
        self.cpp_info.set_property("cmake_file_name", package)
        self.cpp_info.set_property("cmake_target_name", target)
        self.cpp_info.set_property("cmake_find_mode", "both")
        self.cpp_info.libs = [library] if library else []
