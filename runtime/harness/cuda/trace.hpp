// From GPU activity records to sample times. Nothing here calls CUDA.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "../loop/batch.hpp"

namespace perfband::cuda::detail {

/// One kernel launch, copy or memset that the GPU ran.
struct Work {
  std::string name;  ///< A kernel's mangled symbol, or such as "[memset]".
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint32_t stream = 0;
  std::uint32_t call = 0;          ///< The correlation id of the call that enqueued it.
  std::uint32_t runtime_call = 0;  ///< A copy names its driver call and its runtime call apart.
  std::map<std::string, std::string> shape{};
  /// It has been 0 in every real record seen, so it is kept only for ci/gpu-check to look at.
  std::uint32_t local_bytes = 0;
};

/// A call that was to enqueue work, and returned an error.
struct FailedCall {
  std::string function;
  std::uint32_t status = 0;
  std::uint32_t call = 0;
};

/// Samples are tagged from 1; the harness's own calls and the user's set-up carry this tag.
constexpr std::uint64_t untimed_tag = UINT64_MAX;

struct Trace {
  std::vector<Work> work;
  std::unordered_map<std::uint32_t, std::uint64_t> tag_of_call;
  std::vector<FailedCall> failed_calls;
  std::vector<std::uint32_t> graph_launches;
  bool has_conditional_graph = false;  ///< Anywhere in the process.
  std::size_t lost_records = 0;
};

/// Throws std::runtime_error where the records cannot give the right time, and
/// harness::LostSamples where another batch might.
harness::Timing summarise(const Trace& trace, std::size_t samples);

/// Whether the samples' work began while the kernel that was to hold it back was still spinning, as
/// work on a non-blocking stream does.
bool escapes_hold(const Trace& trace, std::size_t samples);

}  // namespace perfband::cuda::detail
