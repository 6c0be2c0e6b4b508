#pragma once

#include "formats/formats.hpp"

// What llama.cpp's `test-backend-ops perf` prints, for the console or as SQL.
namespace perfband {

bool is_backend_ops(Source& source);
Measurement read_backend_ops(Source& source);

}  // namespace perfband
