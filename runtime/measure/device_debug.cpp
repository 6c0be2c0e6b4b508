#include "measure/device_debug.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kernels/kernels.hpp"
#include "os/process.hpp"

namespace perfband {
namespace {

// ldd prints "name => /path (0x7f...)", and no path for what is no dynamic program of this machine.
void add_linked_libraries(const Path& binary, const TestSpec& spec, std::vector<Path>& files) {
  Launch launch{{"ldd", binary}, spec.working_directory};
  for (const auto& setting : spec.environment) {
    if (starts_with(setting, "LD_")) launch.environment.push_back(setting);
  }
  Process ldd(launch);
  ldd.wait();
  for (const auto& line : split_lines(read_file(ldd.output_file()))) {
    const auto arrow = line.find(" => ");
    const auto start = arrow == std::string::npos ? 0 : arrow + 4;
    files.push_back(spec.working_directory / trim(line.substr(start, line.rfind(" (0x") - start)));
  }
}

}  // namespace

std::optional<Path> device_debug_file(const TestSpec& spec) {
  if (spec.kind == TestKind::host) return std::nullopt;
  std::vector<Path> files = spec.data;
  for (const auto* words : {&spec.command, &spec.arguments}) {
    for (const auto& word : *words) files.push_back(spec.working_directory / word);
  }
  for (const Path& named : std::vector(files)) {
    if (spec.kind == TestKind::gpu && is_binary_with_code(named)) {
      add_linked_libraries(named, spec, files);
    }
  }
  const auto found = std::find_if(files.begin(), files.end(), has_device_debug_code);
  return found == files.end() ? std::nullopt : std::optional(*found);
}

}  // namespace perfband
