#include "kernels/kernels.hpp"

#include <fstream>

#include "base/error.hpp"
#include "kernels/binary.hpp"
#include "kernels/cases.hpp"
#include "os/mapped_file.hpp"

namespace perfband {

bool is_binary_with_code(const Path& path) {
  std::error_code ignored;
  // Reading from a pipe would take the bytes away from its real reader.
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string start(8, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), 8);
  return starts_like_binary(start);
}

bool has_device_debug_code(const Path& path) {
  if (!is_binary_with_code(path)) return false;
  try {
    MappedFile file(path);
    return has_debug_code(file.bytes(), [&](std::string_view part) { file.release(part); });
  } catch (const Error&) {
    return false;  // A program can be timed although its layout is unknown.
  }
}

Measurement read_kernels(const Path& binary, const std::vector<DeclaredLaunch>& launches) {
  MappedFile file(binary);
  try {
    return kernel_cases(
        read_device_code(file.bytes(), [&](std::string_view part) { file.release(part); }),
        launches);
  } catch (const Error& error) {
    throw Error("{}: {}", binary.string(), error.what());
  }
}

}  // namespace perfband
