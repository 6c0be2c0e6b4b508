// What runtime.cpp and graphs.cpp share.
#pragma once

#include <memory>
#include <vector>

#include "gpu.hpp"

struct CUgraph_st {
  std::vector<fake::Operation> nodes;
  std::unique_ptr<CUgraph_st> loop{};
  bool invalidated = false;
};

struct CUstream_st {
  std::uint32_t id = 0;
  std::uint64_t free_at = 0;
  CUgraph_st* capture = nullptr;
  bool persists = false;
  bool is_blocking = true;
  unsigned long long context = fake::context_id();
};

namespace fake {

/// Takes the host's time for a call that enqueues, and gives its correlation id.
std::uint32_t begin_call(Api api, const char* function = "");
void execute(const Operation& operation, cudaStream_t stream, Calls calls, bool traced);

/// Gives an entry point's one result.
template <typename Value, typename Given>
cudaError_t give(Value* result, Given value) {
  *result = value;
  return cudaSuccess;
}

template <typename Object>
cudaError_t destroy(Object* object) {
  delete object;
  return cudaSuccess;
}

}  // namespace fake
