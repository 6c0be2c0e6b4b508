#include <benchmark/benchmark.h>

#include <perfband/main.hpp>

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  perfband::run_benchmarks();
  benchmark::Shutdown();
  return 0;
}
