#include "kernels/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/name_filter.hpp"
#include "base/text.hpp"
#include "model/kernel_name.hpp"
#include "model/occupancy.hpp"

namespace perfband {
namespace {

struct NamedKernel {
  const KernelName* name;
  Kernel kernel;
};

// Finds the first declaration that matches a case, and remembers those that matched none.
class Launches {
 public:
  explicit Launches(const std::vector<DeclaredLaunch>& declared) {
    for (const DeclaredLaunch& launch : declared) {
      entries_.push_back({&launch, name_filter(launch.pattern, "LAUNCH")});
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

std::string launch_obstacle(const Kernel& kernel, const Block& block) {
  if (kernel.launch_bound != 0 && block.threads > kernel.launch_bound) {
    return fmt::format("LAUNCH gives it {} threads, past its __launch_bounds__ of {}; correct one",
                       block.threads, kernel.launch_bound);
  }
  if (warps_per_sm(block) != 0) return "";
  return fmt::format(
      "a block of {} threads with {} registers each and {} bytes of shared memory does not fit on "
      "an SM; use less, or correct its LAUNCH",
      block.threads, block.registers, block.shared_bytes);
}

Case case_of_kernel(std::string name, const Kernel& kernel, Launches& launches) {
  Case result;
  result.unit.clear();
  const auto add = [&](const char* metric, std::uint64_t value) {
    result.metrics[metric] = static_cast<double>(value);
  };
  Block block{kernel.architecture.number, assumed_block_threads(kernel.launch_bound),
              kernel.registers, kernel.shared_bytes};
  if (const DeclaredLaunch* launch = launches.of(name)) {
    block.threads = launch->threads.value_or(block.threads);
    block.shared_bytes += launch->dynamic_shared_bytes;
    add(kernel_metric::dynamic_shared, launch->dynamic_shared_bytes);
    if (std::string obstacle = launch_obstacle(kernel, block); !obstacle.empty()) {
      return failed_case(std::move(name), std::move(obstacle));
    }
  }
  result.name = std::move(name);
  add(kernel_metric::registers, kernel.registers);
  add(kernel_metric::stack, kernel.stack_bytes);
  add(kernel_metric::spills, kernel.spills);
  add(kernel_metric::shared, kernel.shared_bytes);
  add(kernel_metric::code, kernel.code_bytes);
  add(kernel_metric::threads, block.threads);
  add(kernel_metric::warps, warps_per_sm(block));
  if (const auto& found = kernel.instructions) {
    add(kernel_metric::fp64, found->fp64);
    add(kernel_metric::tensor, found->tensor);
    add(kernel_metric::group_tensor, found->group_tensor);
    add(kernel_metric::tensor_batch, found->tensor_batch);
    add(kernel_metric::async_copies, found->async_copies);
    add(kernel_metric::loads, found->loads);
    add(kernel_metric::stores, found->stores);
    add(kernel_metric::load_bits, found->load_bits);
    add(kernel_metric::store_bits, found->store_bits);
  }
  return result;
}

// Each file that instantiates a template has a copy of it, and any of them may be the one launched.
void keep_worst(Kernel& kept, const Kernel& copy) {
  for (const auto figure : {&Kernel::registers, &Kernel::stack_bytes, &Kernel::spills,
                            &Kernel::shared_bytes, &Kernel::code_bytes}) {
    kept.*figure = std::max(kept.*figure, copy.*figure);
  }
  if (kept.instructions && copy.instructions) {
    kept.instructions = worst_of(*kept.instructions, *copy.instructions);
  }
}

std::vector<NamedKernel> without_copies(const std::vector<NamedKernel>& namesakes) {
  std::vector<NamedKernel> distinct;
  std::map<std::string_view, std::size_t> place_of_symbol;
  for (const NamedKernel& each : namesakes) {
    std::size_t place = distinct.size();
    if (!each.kernel.file_local) {
      place = place_of_symbol.try_emplace(each.kernel.symbol, place).first->second;
    }
    if (place == distinct.size()) distinct.push_back(each);
    keep_worst(distinct[place].kernel, each.kernel);
  }
  return distinct;
}

// Tells kernels of one name apart by their parameters, then by their files.
std::vector<std::string> labels_of(const std::vector<NamedKernel>& namesakes) {
  std::map<std::string_view, std::set<std::string_view>> files_by_parameters;
  for (const NamedKernel& each : namesakes) {
    files_by_parameters[each.name->parameters].insert(each.name->file);
  }
  std::vector<std::string> labels;
  for (const NamedKernel& each : namesakes) {
    const auto& [name, parameters, file] = *each.name;
    const bool by_file = files_by_parameters[parameters].size() > 1 && !file.empty();
    labels.push_back(
        shorten_kernel_name(files_by_parameters.size() > 1 ? name + parameters : name) +
        (by_file ? " in " + file : ""));
  }
  return labels;
}

void add_context(const DeviceCode& code, Measurement& measurement) {
  std::set<std::uint32_t> toolkits;
  std::set<std::uint32_t> architectures;
  for (const Kernel& kernel : code.kernels) {
    toolkits.insert(kernel.toolkit);
    architectures.insert(kernel.architecture.number);
  }
  if (const auto only = toolkits.begin(); toolkits.size() == 1 && *only != 0) {
    measurement.context["compiler"] = fmt::format("nvcc-{}.{}", *only / 10, *only % 10);
  }
  for (const std::uint32_t number : architectures) {
    if (!knows_instructions_of(number)) {
      measurement.notes.push_back(fmt::format(
          "the machine code of sm_{} is not known, so its instructions are not checked", number));
    }
    if (limits_used_for(number) == number) continue;
    measurement.notes.push_back(
        fmt::format("the limits of sm_{} are not known, so its occupancy uses those of sm_{}",
                    number, limits_used_for(number)));
  }
  if (code.uncompiled_modules != 0) {
    measurement.notes.push_back(
        fmt::format("not measured: {} with only PTX", count_of(code.uncompiled_modules, "module")));
  }
}

}  // namespace

Measurement kernel_cases(const DeviceCode& code, const std::vector<DeclaredLaunch>& declared) {
  Launches launches(declared);
  std::unordered_map<std::string_view, KernelName> names;
  std::map<std::pair<std::string_view, std::string>, std::vector<const Kernel*>> groups;
  for (const Kernel& kernel : code.kernels) {
    const auto [name, is_new] = names.try_emplace(kernel.symbol);
    if (is_new) name->second = parse_kernel_name(kernel.symbol);
    if (is_harness_kernel(name->second.name)) continue;
    groups[{name->second.name, kernel.architecture.name()}].push_back(&kernel);
  }

  Measurement measurement;
  measurement.cases.reserve(code.kernels.size());
  std::unordered_map<std::string, int> uses;
  for (const auto& [key, kernels] : groups) {
    std::vector<NamedKernel> namesakes;
    for (const Kernel* kernel : kernels) namesakes.push_back({&names[kernel->symbol], *kernel});
    namesakes = without_copies(namesakes);
    const std::vector<std::string> labels = labels_of(namesakes);
    for (std::size_t index = 0; index < labels.size(); ++index) {
      // What still collides, such as static kernels of one signature, is numbered in link order.
      const Architecture& architecture = kernels[0]->architecture;
      std::string name = KernelOnArchitecture{labels[index], architecture}.case_name();
      for (int& count = uses[name]; count++ != 0;) {
        name = KernelOnArchitecture{fmt::format("{} #{}", labels[index], count), architecture}
                   .case_name();
        if (uses.try_emplace(name, 1).second) break;
      }
      measurement.cases.push_back(
          case_of_kernel(std::move(name), namesakes[index].kernel, launches));
    }
  }
  std::sort(measurement.cases.begin(), measurement.cases.end(),
            [](const Case& left, const Case& right) { return left.name < right.name; });
  add_context(code, measurement);
  launches.note_unused(measurement.notes);
  return measurement;
}

}  // namespace perfband
