#pragma once

#include "json/document.hpp"
#include "model/case.hpp"

namespace perfband {

/// Adds what the CUDA harness put in a Google Benchmark row's label: its method, the card's state
/// and the breakdown. Call it for each repetition, once the case has its metrics. Rows of other
/// programs are left alone. The card's name comes in `method["device"]`, for the reader to move.
void apply_harness_details(const Node& row, Case& result);

}  // namespace perfband
