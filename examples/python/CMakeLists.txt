cmake_minimum_required(VERSION 3.25)
project(wordcount LANGUAGES NONE)

find_package(perfband REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
enable_testing()

# PYTHONPATH wins over an installed copy, so a base build imports the base's sources.
add_perf_test(NAME wordcount FORMAT pytest-benchmark
              COMMAND "${Python3_EXECUTABLE}" -m pytest -p no:cacheprovider
                      "${PROJECT_SOURCE_DIR}/benchmarks"
              ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/src"
              DATA src benchmarks)
