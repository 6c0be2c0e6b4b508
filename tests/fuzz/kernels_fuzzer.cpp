// Takes a host binary, a vendor's container or bare machine code. `tests/fuzz/kernel_seeds FOLDER`
// compiles some of each to start from.
#include <cstdint>
#include <cstdlib>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "kernels/binary.hpp"
#include "kernels/cases.hpp"
#include "model/retuning.hpp"

namespace perfband {
namespace {

void check_cases(const Measurement& measurement) {
  std::set<std::string> names;
  for (const Case& each : measurement.cases) {
    if (!names.insert(each.name).second) std::abort();
    for (const char letter : each.name) {
      if (letter < ' ' || letter > '~') std::abort();
    }
    if (each.status != Status::ok || each.metrics.count(kernel_metric::load_bits) == 0) continue;
    const auto metric = [&](const char* name) { return each.metrics.at(name); };
    if ((metric(kernel_metric::loads) == 0) != (metric(kernel_metric::load_bits) == 0) ||
        metric(kernel_metric::load_bits) > 256 ||
        4 * metric(kernel_metric::fp64) > metric(kernel_metric::code)) {
      std::abort();
    }
  }
}

void check_retuning(const Measurement& measurement) {
  KernelFigures sides[2];
  std::size_t count = 0;
  for (const Case& each : measurement.cases) sides[count++ % 2].emplace(each.name, &each.metrics);
  std::set<std::string> replaced;
  for (const auto& match : match_retuned(sides[0], sides[1])) {
    const std::string& name = match.second.replaced;
    if (!name.empty() && !replaced.insert(name).second) std::abort();
  }
}

}  // namespace
}  // namespace perfband

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace perfband;
  try {
    DeviceCode code =
        read_device_code({reinterpret_cast<const char*>(data), size}, [](std::string_view) {});
    const Measurement measurement = KernelCases(std::move(code), {{"^t", 96, 40000}}).all();
    check_cases(measurement);
    check_retuning(measurement);
  } catch (const Error&) {
    // A refusal is the right answer to most inputs.
  }
  return 0;
}
