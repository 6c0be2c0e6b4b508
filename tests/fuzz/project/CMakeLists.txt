# A project of its own, because libFuzzer needs clang. tests/fuzz/run builds it.
cmake_minimum_required(VERSION 3.25)
project(perfband_fuzzers LANGUAGES CXX)

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
set(PERFBAND_CUDA OFF)
# The runtime's interface names the targets that it finds.
set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
add_subdirectory(../../.. perfband EXCLUDE_FROM_ALL)

file(GLOB sources CONFIGURE_DEPENDS ../*_fuzzer.cpp)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_compile_features(${name} PRIVATE cxx_std_17)
  target_link_libraries(${name} PRIVATE perfband_runtime)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer,address,undefined)
endforeach()
