#pragma once

#include <string>
#include <vector>

namespace perfband {

/// As the processor names itself: "AMD EPYC 7763 64-Core Processor".
std::string cpu_model();

/// The machine's logical cores, however many this process may use.
int cpu_count();

/// The cores that this process may run on.
std::vector<int> allowed_cores();

/// The seconds that those cores have spent on all but this process and its ended descendants.
double others_cpu_seconds();

}  // namespace perfband
