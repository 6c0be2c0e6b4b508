// For a benchmark with its own main. Link the target perfband::main.
#pragma once

#include <cstddef>

namespace perfband {

/// Call this in place of benchmark::RunSpecifiedBenchmarks(), once the cases are registered. Under
/// perfband, the program then takes turns with its partner. Run by hand, it does what that does.
/// Returns the number of benchmarks that the filter matches.
std::size_t run_benchmarks();

}  // namespace perfband
