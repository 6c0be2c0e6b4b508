#include "measure/kernel_evidence.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "kernels/kernels.hpp"
#include "model/kernel_name.hpp"
#include "os/supervision.hpp"
#include "report/kernel_words.hpp"

namespace perfband {
namespace {

constexpr std::size_t max_changed_kernels = 10;

Measurement kernels_of(const Program& program) {
  try {
    end_process_after(program.spec().timeout);
    Measurement kernels =
        read_kernels(program.spec().command.back(), program.spec().launches).all();
    end_process_after(0);
    return kernels;
  } catch (const Error& error) {
    end_process_after(0);
    throw RunFailure("{}", error.what());
  }
}

KernelListing listing_of(const Program& program, std::vector<Case> kernels) {
  const NameFilter filter = kernel_filter(program.spec().filter, "FILTER");
  KernelListing listing{std::move(kernels)};
  for (const Case& kernel : listing.kernels) {
    if (!filter(kernel.name)) listing.filtered_out.insert(kernel.name);
  }
  return listing;
}

}  // namespace

KernelEvidence read_kernel_evidence(Sides& sides) {
  Measurement now = kernels_of(sides.candidate());
  sides.context = now.context;
  for (const auto& note : now.notes) sides.remarks.emplace_back(reason::Said{note});
  KernelEvidence evidence{listing_of(sides.candidate(), std::move(now.cases))};
  sides.with_partner([&](const Program& program) {
    const Path binary = program.spec().command.back();
    std::error_code absent;
    if (std::filesystem::equivalent(binary, sides.candidate().spec().command.back(), absent)) {
      sides.remarks.emplace_back(reason::SameBinary{binary});
      return;
    }
    Measurement base = kernels_of(program);
    const std::string before = fact(base.context, "compiler");
    const std::string after = fact(now.context, "compiler");
    if (before != after && !before.empty() && !after.empty()) {
      sides.remarks.emplace_back(reason::FactChanged{"compiler", before + " in the base", after});
    }
    evidence.base = listing_of(program, std::move(base.cases));
  });
  return evidence;
}

std::vector<std::string> changed_kernels(const Path& base_program, const Path& program) {
  std::map<std::string, Metrics> base;
  Measurement now;
  try {
    for (Case& each : read_kernels(base_program).all().cases)
      base[each.name] = std::move(each.metrics);
    now = read_kernels(program).all();
  } catch (const Error&) {
    return {};
  }
  std::vector<std::string> lines;
  std::vector<std::string> added;
  for (const Case& each : now.cases) {
    const auto old = base.extract(each.name);
    if (!old) {
      added.push_back(fmt::format("kernel {} is new", each.name));
    } else if (old.mapped() != each.metrics) {
      lines.push_back(fmt::format("kernel {} changed: {}", each.name,
                                  join(explain_kernel(old.mapped(), each.metrics), "; ")));
    }
  }
  lines.insert(lines.end(), added.begin(), added.end());
  for (const auto& gone : base) lines.push_back(fmt::format("kernel {} is gone", gone.first));
  if (lines.size() > max_changed_kernels) {
    const std::size_t more = lines.size() - max_changed_kernels;
    lines.resize(max_changed_kernels);
    lines.push_back("and " + count_of(more, "more kernel"));
  }
  return lines;
}

}  // namespace perfband
