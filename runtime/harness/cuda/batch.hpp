#pragma once

#include <optional>
#include <string>
#include <vector>

#include "trace.hpp"

namespace perfband::cuda::detail {

/// What NVML said at one moment.
struct CardReading {
  std::optional<unsigned> sm_mhz;
  std::optional<unsigned long long> reasons;
  std::optional<unsigned> processes;
  std::optional<unsigned> memory_mhz{};
};

/// All that one call of measure() learned.
struct Batch {
  std::string device;
  std::string timer;
  std::string cache;
  std::size_t samples = 0;
  Timing timing;
  double peak_bandwidth = 0;  ///< In bytes a second; 0 if unknown.
  std::vector<CardReading> readings;
  std::string nvml_absence;
  unsigned own_processes = 1;  ///< This one, and its partner where they take turns.
};

/// How the card spoiled the batch; "" if it did not, as far as is known.
std::string disturbance_of(const Batch& batch);

/// runtime/formats/harness_details.cpp reads both labels.
std::string label_for_runner(const Batch& batch);
std::string label_for_person(const Batch& batch);

/// One line of JSON with the batch, its readings and, if there is a trace, its records.
std::string records_line(const Batch& batch, const Trace* trace);

}  // namespace perfband::cuda::detail
