#pragma once

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>

/// The file `name` in the working folder, which belongs to one side of a pair; or else the
/// variable SCRIPT_<name>, which belongs to the machine.
inline std::string script(const std::string& name, const std::string& otherwise = "") {
  if (std::string line; std::getline(std::ifstream(name), line)) return line;
  const char* value = std::getenv(("SCRIPT_" + name).c_str());
  return value == nullptr ? otherwise : value;
}

inline bool has_fault(const std::string& name) { return script("fault") == name; }

inline bool work_was_recorded = false;

/// Replaces a pair of timestamps. An empty body takes 100 ticks.
inline void script_stamps(std::uint64_t* stamps) {
  const std::uint64_t ticks = work_was_recorded ? std::stoull(script("ticks", "20000")) : 100;
  const int bits = std::stoi(script("bits", "64"));
  const std::uint64_t last = bits == 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
  stamps[0] = last - 50;  // So the counter wraps in each sample.
  stamps[1] = (has_fault("backwards") ? stamps[0] - ticks : stamps[0] + ticks) & last;
  static int bodies = 0;
  if (work_was_recorded && ++bodies % std::stoi(script("every", "1")) == 0) {
    if (has_fault("zeros")) stamps[0] = stamps[1] = 0;
    if (has_fault("equal")) stamps[1] = stamps[0];
  }
  if (has_fault("rounded")) {
    stamps[0] = 65536;
    stamps[1] = (stamps[0] + ticks) & ~std::uint64_t{65535};
  }
  work_was_recorded = false;
}
