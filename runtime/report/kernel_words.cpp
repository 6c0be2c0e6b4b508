#include "report/kernel_words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "judge/instruction_rules.hpp"
#include "judge/kernel_rules.hpp"
#include "model/kernel_metric.hpp"

namespace perfband {
namespace {

struct InstructionWords {
  const char* metric;
  const char* noun;
  const char* cause;
  bool is_detail = false;  ///< Unless it fails, it only restates another count.
};

constexpr InstructionWords instruction_words[] = {
    {kernel_metric::fp64, "double-precision instructions",
     "look for a literal without F, as in 0.9 for 0.9F, or a math function that works in double"},
    {kernel_metric::divisions, "integer divisions",
     "look for a / or % by a value known only at run time, an index that became 64-bit, or an "
     "unrolled grid-stride loop"},
    {kernel_metric::tensor, "matrix instructions",
     "look for an architecture guard, a type or a shape that chose a fallback"},
    {kernel_metric::group_tensor, "warpgroup or tcgen05 matrix instructions",
     "look for an architecture that lost its a, as in 90 for 90a, or a fallback to mma.sync"},
    {kernel_metric::tensor_batch, "warpgroup instructions between two waits",
     "they are serialised; look for ptxas's remark C7510, and for a call, an assert or a use of "
     "the accumulator among them"},
    {kernel_metric::async_copies, "asynchronous copies",
     "look for an architecture guard, or a copy whose size or alignment is no longer known"},
    {kernel_metric::dependent_launch, "instructions for dependent launch",
     "look for a lost cudaGridDependencySynchronize, or an architecture guard"},
    {kernel_metric::load_bits, "bits in the widest global load",
     "look for a lost alignas or vector type"},
    {kernel_metric::store_bits, "bits in the widest global store",
     "look for a lost alignas or vector type"},
    {kernel_metric::widest_loads, "of the widest global loads",
     "some were split; look for a lost alignas or vector type", true},
    {kernel_metric::widest_stores, "of the widest global stores",
     "some were split; look for a lost alignas or vector type", true},
    {kernel_metric::loop_readonly_loads, "read-only loads in loops",
     "look for a lost __restrict__, const or __ldg", true}};

const char* cause_of_stack(bool comes_with_spills) {
  return comes_with_spills ? "values no longer fit in registers"
                           : "look for an array indexed at run time, or a call that is not inlined";
}

// A baseline may have been edited, so any metric can be absent.
class MetricChanges {
 public:
  MetricChanges(const Metrics& before, const Metrics& after) : before_(before), after_(after) {}

  [[nodiscard]] bool known(const char* metric) const {
    return before_.count(metric) != 0 && after_.count(metric) != 0;
  }
  [[nodiscard]] bool changed(const char* metric) const {
    return known(metric) && before_.at(metric) != after_.at(metric);
  }
  [[nodiscard]] bool grew(const char* metric) const {
    return known(metric) && after_.at(metric) > before_.at(metric);
  }
  /// Adds "32 to 41 registers" if the metric changed.
  void tell(std::vector<std::string>& lines, const char* metric, std::string_view noun) const {
    if (!changed(metric)) return;
    lines.push_back(fmt::format("{} to {} {}", format_number(before_.at(metric)),
                                format_number(after_.at(metric)), noun));
  }

 private:
  const Metrics& before_;
  const Metrics& after_;
};

double blocks_per_sm(const Metrics& metrics) {
  return metrics.at(kernel_metric::warps) /
         std::max(1.0, std::ceil(metrics.at(kernel_metric::threads) /
                                 static_cast<double>(warp_threads_in(metrics))));
}

std::string occupancy_line(const Metrics& before, const Metrics& after) {
  const MetricChanges changes(before, after);
  std::vector<std::string> causes;
  changes.tell(causes, kernel_metric::registers, "registers");
  changes.tell(causes, kernel_metric::scalar_registers, "scalar registers");
  changes.tell(causes, kernel_metric::shared, "bytes of shared memory");
  changes.tell(causes, kernel_metric::dynamic_shared, "bytes of dynamic shared memory");
  changes.tell(causes, kernel_metric::threads, "threads a block");
  changes.tell(causes, kernel_metric::warp_threads, "threads a warp");

  std::vector<std::string> parts;
  if (!causes.empty()) parts.push_back(join(causes, ", "));
  if (changes.changed(kernel_metric::threads) || !changes.known(kernel_metric::threads)) {
    changes.tell(parts, kernel_metric::warps, "warps an SM");
  } else if (changes.changed(kernel_metric::warps)) {
    parts.push_back(fmt::format(
        "{} to {} blocks an SM at {} threads", format_number(blocks_per_sm(before)),
        format_number(blocks_per_sm(after)), format_number(after.at(kernel_metric::threads))));
  }
  return join(parts, ": ");
}

}  // namespace

std::vector<std::string> explain_kernel(const Metrics& before, const Metrics& after) {
  const MetricChanges changes(before, after);
  std::vector<std::string> lines;
  std::vector<std::string> harmless;
  const bool spills_more = changes.grew(kernel_metric::spills);
  const bool has_more_stack = changes.grew(kernel_metric::stack);
  changes.tell(spills_more ? lines : harmless, kernel_metric::spills, "spill instructions");
  changes.tell(has_more_stack ? lines : harmless, kernel_metric::stack, "bytes of stack");
  if (has_more_stack && changes.known(kernel_metric::spills))
    lines.back().append(": ").append(cause_of_stack(spills_more));
  for (const auto& [metric, noun, cause, is_detail] : instruction_words) {
    const bool is_worse = locate_instructions(metric, before, after) == Position::worse;
    if (is_worse || !is_detail) changes.tell(is_worse ? lines : harmless, metric, noun);
    if (is_worse) lines.back().append(": ").append(cause);
  }
  if (std::string line = occupancy_line(before, after); !line.empty()) {
    lines.push_back(std::move(line));
  }
  changes.tell(harmless, kernel_metric::loads, "global loads");
  changes.tell(harmless, kernel_metric::readonly_loads, "read-only loads");
  changes.tell(harmless, kernel_metric::stores, "global stores");
  if (!harmless.empty()) lines.push_back(join(harmless, ", "));
  changes.tell(lines, kernel_metric::code, "bytes of code");
  return lines;
}

std::vector<std::string> explain_new_kernel(const Metrics& figures) {
  const auto figure = [&](const char* metric) {
    return figures.count(metric) != 0 ? figures.at(metric) : 0;
  };
  std::vector<std::string> lines;
  const double spills = figure(kernel_metric::spills);
  if (spills > 0) lines.push_back(fmt::format("it has {} spill instructions", spills));
  if (const double stack = figure(kernel_metric::stack); stack > 0) {
    lines.push_back(fmt::format("it has {} bytes of stack: {}", stack, cause_of_stack(spills > 0)));
  }
  return lines;
}

}  // namespace perfband
