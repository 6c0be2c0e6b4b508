cmake_minimum_required(VERSION 3.25)
project(attention LANGUAGES NONE)
find_package(perfband REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
enable_testing()

# With no GPU this is skipped. To time the CPU instead, remove OWN_DEVICE.
# Each round starts Python and PyTorch anew, so the default budget would hold few of them.
add_perf_test(
  NAME attention OWN_DEVICE FORMAT trace FILTER "^range/" TOLERANCE 10% BUDGET 100
  COMMAND "${Python3_EXECUTABLE}" -B "${PROJECT_SOURCE_DIR}/profile_attention.py" {output}
  DATA attention.py)
