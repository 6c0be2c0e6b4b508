#include "kernels/instructions.hpp"

#include <algorithm>

namespace perfband {
namespace {

std::uint64_t narrower_access(std::uint64_t left, std::uint64_t right) {
  return left == 0 || right == 0 ? left + right : std::min(left, right);
}

}  // namespace

void Instructions::add_load(std::uint64_t bits) {
  ++loads;
  load_bits = std::max(load_bits, bits);
}

void Instructions::add_store(std::uint64_t bits) {
  ++stores;
  store_bits = std::max(store_bits, bits);
}

Instructions& operator+=(Instructions& caller, const Instructions& called) {
  caller.fp64 += called.fp64;
  caller.tensor += called.tensor;
  caller.async_copies += called.async_copies;
  caller.loads += called.loads;
  caller.stores += called.stores;
  caller.load_bits = std::max(caller.load_bits, called.load_bits);
  caller.store_bits = std::max(caller.store_bits, called.store_bits);
  caller.group_tensor += called.group_tensor;
  caller.tensor_batch = std::max(caller.tensor_batch, called.tensor_batch);
  return caller;
}

Instructions worst_of(const Instructions& left, const Instructions& right) {
  return {std::max(left.fp64, right.fp64),
          std::min(left.tensor, right.tensor),
          std::min(left.async_copies, right.async_copies),
          std::max(left.loads, right.loads),
          std::max(left.stores, right.stores),
          narrower_access(left.load_bits, right.load_bits),
          narrower_access(left.store_bits, right.store_bits),
          std::min(left.group_tensor, right.group_tensor),
          std::min(left.tensor_batch, right.tensor_batch)};
}

}  // namespace perfband
