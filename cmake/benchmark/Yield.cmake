# Runs in Google Benchmark's project() call, and lets its aliases take the installed targets' names.
cmake_policy(SET CMP0107 OLD)
