#pragma once

#include "formats/formats.hpp"

// Chrome's JSON traces, as torch.profiler and ONNX Runtime write them.
namespace perfband {

bool is_trace(Source& source);
Measurement read_trace(Source& source);

}  // namespace perfband
