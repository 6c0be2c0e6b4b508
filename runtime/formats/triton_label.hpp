#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/band.hpp"

// A plot's `ylabel`, which Triton 3.6 and later add to each provider's heading: "cuBLAS (TFLOPS)".
namespace perfband {

/// Takes off the labels in brackets that end all these headings, and returns them, last first. Only
/// the last can be Triton's, but a heading does not show which release wrote it.
std::vector<std::string> take_shared_labels(std::vector<std::string>& headings);

struct PlotUnit {
  std::string unit;
  std::optional<Better> better;  ///< Absent for a time.
};

/// The time or rate that a label names, as in "ms", "Latency (us)", "GB/s" and "TFLOPS".
std::optional<PlotUnit> unit_in_label(const std::string& label);

}  // namespace perfband
