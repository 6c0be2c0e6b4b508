#include "os/pipe.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "base/error.hpp"
#include "os/descriptor.hpp"

namespace perfband {
namespace {

std::string joined(const std::vector<std::string>& parts, std::size_t size) {
  std::string whole;
  whole.reserve(size);
  for (const std::string& part : parts) whole += part;
  return whole;
}

}  // namespace

bool is_pipe(const Path& path) {
  std::error_code told_by_reading;
  return path == "-" || std::filesystem::is_other(path, told_by_reading);
}

std::string read_pipe(const Path& path, std::uintmax_t limit) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // One string that grew would need three times its room.
  std::vector<std::string> parts;
  std::uintmax_t size = 0;
  std::array<char, 65536> buffer{};
  while (file) {
    const ssize_t count = ::read(file.get(), buffer.data(), buffer.size());
    if (count == 0) return joined(parts, size);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) break;
    if ((size += static_cast<std::size_t>(count)) > limit) {
      throw Error("{}: is past the limit of {} MiB for a pipe; save it to a file", path.string(),
                  limit / mebibyte);
    }
    if (parts.empty() || parts.back().size() >= buffer.size()) parts.emplace_back();
    parts.back().append(buffer.data(), static_cast<std::size_t>(count));
  }
  throw Error("{}: cannot be read: {}", path.string(), std::strerror(errno));
}

}  // namespace perfband
