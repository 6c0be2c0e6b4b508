#include "kernels/instructions.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/kernel_metric.hpp"

namespace perfband {
namespace {

constexpr std::pair<const char*, std::uint64_t NvidiaInstructions::*> nvidias_counts[] = {
    {kernel_metric::group_tensor, &NvidiaInstructions::group_tensor},
    {kernel_metric::tensor_batch, &NvidiaInstructions::tensor_batch},
    {kernel_metric::readonly_loads, &NvidiaInstructions::readonly_loads},
    {kernel_metric::loop_readonly_loads, &NvidiaInstructions::loop_readonly_loads},
    {kernel_metric::dependent_launch, &NvidiaInstructions::dependent_launch}};

Accesses narrower_of(const Accesses& left, const Accesses& right) {
  if (left.count == 0 || right.count == 0) return left.count == 0 ? right : left;
  Accesses worse =
      std::tie(left.bits, left.widest) < std::tie(right.bits, right.widest) ? left : right;
  worse.count = std::max(left.count, right.count);
  return worse;
}

}  // namespace

Accesses& Accesses::operator+=(const Accesses& more) {
  count += more.count;
  if (more.bits > bits) widest = 0;
  bits = std::max(bits, more.bits);
  if (more.bits == bits) widest += more.widest;
  return *this;
}

Instructions& operator+=(Instructions& caller, const Instructions& called) {
  caller.fp64 += called.fp64;
  caller.divisions += called.divisions;
  caller.tensor += called.tensor;
  caller.async_copies += called.async_copies;
  caller.loads += called.loads;
  caller.stores += called.stores;
  if (called.scalar_loads)
    caller.scalar_loads = caller.scalar_loads.value_or(0) + *called.scalar_loads;
  if (!called.nvidia) return caller;
  NvidiaInstructions sum = caller.nvidia.value_or(NvidiaInstructions());
  const std::uint64_t batch = std::max(sum.tensor_batch, called.nvidia->tensor_batch);
  for (const auto& count : nvidias_counts) sum.*count.second += (*called.nvidia).*count.second;
  sum.tensor_batch = batch;
  caller.nvidia = sum;
  return caller;
}

Instructions worst_of(const Instructions& left, const Instructions& right) {
  Instructions worst{std::max(left.fp64, right.fp64),
                     std::max(left.divisions, right.divisions),
                     std::min(left.tensor, right.tensor),
                     std::min(left.async_copies, right.async_copies),
                     narrower_of(left.loads, right.loads),
                     narrower_of(left.stores, right.stores),
                     left.nvidia,
                     std::min(left.scalar_loads, right.scalar_loads)};
  if (!worst.nvidia || !right.nvidia) return worst;
  for (const auto& count : nvidias_counts) {
    std::uint64_t& kept = (*worst.nvidia).*count.second;
    kept = std::min(kept, (*right.nvidia).*count.second);
  }
  return worst;
}

void add_metrics(const Instructions& found, Metrics& metrics) {
  const auto add = [&](const char* metric, std::uint64_t value) {
    metrics[metric] = static_cast<double>(value);
  };
  add(kernel_metric::fp64, found.fp64);
  add(kernel_metric::divisions, found.divisions);
  add(kernel_metric::tensor, found.tensor);
  add(kernel_metric::async_copies, found.async_copies);
  add(kernel_metric::loads, found.loads.count);
  add(kernel_metric::load_bits, found.loads.bits);
  add(kernel_metric::widest_loads, found.loads.widest);
  add(kernel_metric::stores, found.stores.count);
  add(kernel_metric::store_bits, found.stores.bits);
  add(kernel_metric::widest_stores, found.stores.widest);
  if (found.scalar_loads) add(kernel_metric::scalar_loads, *found.scalar_loads);
  if (!found.nvidia) return;
  for (const auto& [metric, count] : nvidias_counts) add(metric, (*found.nvidia).*count);
}

}  // namespace perfband
