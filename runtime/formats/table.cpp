#include "formats/backend_ops.hpp"
#include "formats/catch2.hpp"
#include "formats/custom.hpp"
#include "formats/formats.hpp"
#include "formats/google.hpp"
#include "formats/hyperfine.hpp"
#include "formats/llama_bench.hpp"
#include "formats/nanobench.hpp"
#include "formats/nvbench.hpp"
#include "formats/pytest_benchmark.hpp"
#include "formats/trace.hpp"
#include "formats/triton.hpp"

namespace perfband {

// The first that recognises a file reads it. CMake takes the names that FORMAT allows from here.
const std::vector<Format>& all_formats() {
  static const std::vector<Format> table{
      {"trace", is_trace, read_trace, nullptr, Format::Chooser::runner, Format::Output::stem},
      {"test-backend-ops", is_backend_ops, read_backend_ops},
      {"nvbench", is_nvbench, read_nvbench, nvbench_arguments, Format::Chooser::program},
      {"pytest-benchmark", is_pytest_benchmark, read_pytest_benchmark, pytest_arguments},
      {"google", is_google, read_google_source, google_arguments, Format::Chooser::program},
      {"nanobench", is_nanobench, read_nanobench},
      {"hyperfine", is_hyperfine, read_hyperfine},
      {"llama-bench", is_llama_bench, read_llama_bench},
      {"custom", is_custom, read_custom},
      {"catch2", is_catch2, read_catch2, catch2_arguments, Format::Chooser::runner,
       Format::Output::file, 4},
      {"triton", is_triton, read_triton, nullptr, Format::Chooser::runner, Format::Output::folder},
  };
  return table;
}

}  // namespace perfband
