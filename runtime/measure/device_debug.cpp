#include "measure/device_debug.hpp"

#include <algorithm>

#include "binary/libraries.hpp"
#include "kernels/kernels.hpp"
#include "measure/call_environment.hpp"

namespace perfband {

std::optional<Path> device_debug_file(const TestSpec& spec) {
  if (spec.kind == TestKind::host) return std::nullopt;
  std::vector<Path> files = spec.data;
  files.insert(files.end(), spec.target_files.begin(), spec.target_files.end());
  for (const auto* words : {&spec.command, &spec.arguments}) {
    for (const auto& word : *words) files.push_back(spec.working_directory / word);
  }
  for (const Path& named : std::vector(files)) {
    if (spec.kind != TestKind::gpu) break;
    const auto libraries = linked_libraries(named, library_search_path(spec)).found;
    files.insert(files.end(), libraries.begin(), libraries.end());
  }
  const auto found = std::find_if(files.begin(), files.end(), has_device_debug_code);
  return found == files.end() ? std::nullopt : std::optional(*found);
}

}  // namespace perfband
