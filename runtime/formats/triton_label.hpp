#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/band.hpp"

// A plot's `ylabel`, which Triton 3.6 and later add to each provider's heading: "cuBLAS (TFLOPS)".
namespace perfband {

/// The label in brackets that ends all these headings, if they have one.
std::optional<std::string> shared_label(const std::vector<std::string>& headings);

struct PlotUnit {
  std::string unit;
  std::optional<Better> better;  ///< Absent for a time.
};

/// The time or rate that a label names, as in "ms", "Latency (us)", "GB/s" and "TFLOPS".
std::optional<PlotUnit> unit_in_label(const std::string& label);

}  // namespace perfband
