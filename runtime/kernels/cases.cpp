#include "kernels/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "model/kernel_name.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

// Finds the first declaration that matches a case, and remembers those that matched none.
class Launches {
 public:
  explicit Launches(const std::vector<DeclaredLaunch>& declared) {
    for (const DeclaredLaunch& launch : declared) {
      entries_.push_back({&launch, kernel_filter(launch.pattern, "LAUNCH")});
    }
  }

  const DeclaredLaunch* of(const std::string& name) {
    for (Entry& entry : entries_) {
      if (!entry.matches(name)) continue;
      entry.used = true;
      return entry.launch;
    }
    return nullptr;
  }

  void note_unused(std::vector<std::string>& notes) const {
    for (const Entry& entry : entries_) {
      if (entry.used) continue;
      notes.push_back(fmt::format(
          "LAUNCH '{}' applies to no kernel; `perfband show` lists their names, and the first "
          "pattern that matches one wins",
          entry.launch->pattern));
    }
  }

 private:
  struct Entry {
    const DeclaredLaunch* launch;
    NameFilter matches;
    bool used = false;
  };
  std::vector<Entry> entries_;
};

std::uint64_t assumed_block_threads(const Kernel& kernel) {
  return kernel.launch_bound == 0 ? 256 : std::min<std::uint64_t>(kernel.launch_bound, 1024);
}

std::string launch_obstacle(const Kernel& kernel, const Block& block,
                            std::optional<std::uint64_t> warps) {
  if (kernel.launch_bound != 0 && block.threads > kernel.launch_bound) {
    return fmt::format("LAUNCH gives it {} threads, past its __launch_bounds__ of {}; correct one",
                       block.threads, kernel.launch_bound);
  }
  if (warps != 0U) return "";
  return fmt::format(
      "a block of {} threads with {} registers each and {} bytes of shared memory does not fit on "
      "an SM; use less, or correct its LAUNCH",
      block.threads, block.registers, block.shared_bytes);
}

Case case_of_kernel(std::string name, const Kernel& kernel, const DeclaredLaunch* launch) {
  Case result;
  result.unit.clear();
  const auto add = [&](const char* metric, std::optional<std::uint64_t> value) {
    if (value) result.metrics[metric] = static_cast<double>(*value);
  };
  Block block{assumed_block_threads(kernel), kernel.registers, kernel.shared_bytes,
              kernel.scalar_registers.value_or(0)};
  block.warp_threads = kernel.warp_threads.value_or(block.warp_threads);
  std::optional<std::uint64_t> dynamic_shared = kernel.dynamic_shared_bytes;
  if (launch != nullptr) {
    block.threads = launch->threads.value_or(block.threads);
    dynamic_shared = std::max(dynamic_shared.value_or(0), launch->dynamic_shared_bytes);
  }
  block.shared_bytes += dynamic_shared.value_or(0);
  const auto warps = kernel.architecture.vendor->warps_per_sm(kernel.architecture, block);
  if (launch != nullptr) {
    if (std::string obstacle = launch_obstacle(kernel, block, warps); !obstacle.empty())
      return failed_case(std::move(name), std::move(obstacle));
  }
  result.name = std::move(name);
  add(kernel_metric::registers, kernel.registers);
  add(kernel_metric::stack, kernel.stack_bytes);
  add(kernel_metric::spills, kernel.spills);
  add(kernel_metric::shared, kernel.shared_bytes);
  add(kernel_metric::code, kernel.code_bytes);
  add(kernel_metric::threads, block.threads);
  add(kernel_metric::dynamic_shared, dynamic_shared);
  add(kernel_metric::scalar_registers, kernel.scalar_registers);
  add(kernel_metric::warp_threads, kernel.warp_threads);
  add(kernel_metric::warps, warps);
  if (kernel.instructions) add_metrics(*kernel.instructions, result.metrics);
  return result;
}

void add_context(const DeviceCode& code, Measurement& measurement) {
  std::set<std::string_view> compilers;
  std::map<std::string_view, const Architecture*> processors;
  std::set<std::string_view> undecoded;
  for (const Kernel& kernel : code.kernels) {
    compilers.insert(kernel.compiler);
    processors[kernel.architecture.processor] = &kernel.architecture;
    if (!kernel.instructions) undecoded.insert(kernel.architecture.processor);
  }
  if (const auto only = compilers.begin(); compilers.size() == 1 && !only->empty()) {
    measurement.context["compiler"] = *only;
  }
  for (const auto& [processor, architecture] : processors) {
    if (undecoded.count(processor) != 0) {
      measurement.notes.push_back(fmt::format(
          "the machine code of {} is not known, so its instructions are not checked", processor));
    }
    const std::string limits = architecture->vendor->limits_used_for(*architecture);
    if (limits == processor) continue;
    measurement.notes.push_back(
        fmt::format("the limits of {} are not known, so its occupancy {}", processor,
                    limits.empty() ? "is not checked" : "uses those of " + limits));
  }
  measurement.notes.insert(measurement.notes.end(), code.notes.begin(), code.notes.end());
  if (code.uncompiled_modules != 0) {
    measurement.notes.push_back(fmt::format("not measured: {} with only PTX, bitcode or SPIR-V",
                                            count_of(code.uncompiled_modules, "module")));
  }
}

void require_kernels(const DeviceCode& code) {
  if (!code.kernels.empty()) return;
  if (code.uncompiled_modules != 0) {
    throw Error(
        "holds only PTX, bitcode or SPIR-V, which has no registers or stack until a driver "
        "compiles it; add a real architecture to CUDA_ARCHITECTURES or HIP_ARCHITECTURES, such as "
        "90 in place of 90-virtual");
  }
  throw Error(
      "holds no CUDA kernels and no HIP kernels; name the target that compiles them, and note that "
      "a template is compiled only where it is instantiated");
}

}  // namespace

KernelCases::KernelCases(DeviceCode code, std::vector<DeclaredLaunch> declared)
    : code_(std::move(code)), declared_(std::move(declared)) {
  require_kernels(code_);
  add_context(code_, heading_);
  named_ = name_kernels(code_);
  Launches launches(declared_);
  for (const NamedKernel& each : named_) launches_.push_back(launches.of(each.case_name));
  launches.note_unused(heading_.notes);
}

Case KernelCases::at(std::size_t index) const {
  return case_of_kernel(named_[index].case_name, *named_[index].kernel, launches_[index]);
}

Measurement KernelCases::all() const {
  Measurement measurement = heading_;
  measurement.cases.reserve(size());
  for (std::size_t index = 0; index < size(); ++index) measurement.cases.push_back(at(index));
  return measurement;
}

}  // namespace perfband
