// A real Google Benchmark program whose times are scripted. The file "script" in its working
// directory has a line "<case> <microseconds>" for each case, or a fault's name for the time.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <locale>
#include <string>

namespace {

void scripted(benchmark::State& state, const std::string& time) {
  if (time == "crash") std::abort();
  if (time == "fail") state.SkipWithError("wrong result");
  if (time == "starve") state.SkipWithError("out of memory");
  std::ofstream("calls", std::ios::app) << (std::getenv("PERFBAND_TURNS") == nullptr ? 'w' : 't');
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(std::stoi(time) * 1e-6);
}

const bool registered = [] {
  // As programs do that print numbers for people.
  if (std::getenv("ADOPT_LOCALE") != nullptr) std::locale::global(std::locale(""));
  std::ifstream script("script");
  for (std::string name, time; script >> name >> time;) {
    benchmark::RegisterBenchmark(name.c_str(), scripted, time)->UseManualTime()->Iterations(1);
  }
  return true;
}();

}  // namespace
