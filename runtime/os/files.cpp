#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <new>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"
#include "os/descriptor.hpp"

namespace perfband {
namespace {

constexpr std::string_view draft_prefix = ".perfband-";
constexpr std::string_view draft_suffix = ".tmp";

bool write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

}  // namespace

std::uintmax_t require_size_within(const Path& path, std::uintmax_t limit) {
  std::error_code error;
  const auto size = std::filesystem::file_size(path, error);
  if (error) throw Error("{}: cannot be read as a file: {}", path.string(), error.message());
  if (size > limit) {
    throw Error("{}: {} MiB is past the limit of {} MiB; split it into several tests",
                path.string(), size / mebibyte, limit / mebibyte);
  }
  return size;
}

std::string read_file(const Path& path, std::uintmax_t limit) {
  const std::uintmax_t size = require_size_within(path, limit);
  std::string content;
  try {
    content.resize(size);
  } catch (const std::bad_alloc&) {
    throw Error("{}: does not fit in memory; split it into several tests", path.string());
  }
  std::ifstream file(path, std::ios::binary);
  if (!file.read(content.data(), static_cast<std::streamsize>(size))) {
    throw Error("{}: cannot be read: {}", path.string(), std::strerror(errno));
  }
  return content;
}

std::string read_head(const Path& path, std::size_t bytes) {
  std::string head(bytes, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(head.data(), static_cast<std::streamsize>(bytes));
  head.resize(static_cast<std::size_t>(file.gcount()));
  return head;
}

std::string read_tail(const Path& path, std::size_t bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) return "";
  const auto count = std::min<std::streamoff>(file.tellg(), static_cast<std::streamoff>(bytes));
  std::string tail(static_cast<std::size_t>(count), '\0');
  file.seekg(-count, std::ios::end).read(tail.data(), count);
  return tail;
}

Path draft_beside(const Path& path, std::size_t number) {
  return path.parent_path() /
         fmt::format("{}{}-{}{}", draft_prefix, ::getpid(), number, draft_suffix);
}

bool is_draft(const Path& path) {
  const std::string name = path.filename();
  return starts_with(name, draft_prefix) && ends_with(name, draft_suffix);
}

void write_new_file(const Path& path, std::string_view content) {
  const Descriptor file(
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
  if (!file || !write_all(file.get(), content) || ::fsync(file.get()) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
}

void write_file_atomically(const Path& path, std::string_view content) {
  const Path draft = draft_beside(std::filesystem::absolute(path), 0);
  try {
    std::filesystem::create_directories(draft.parent_path());
    write_new_file(draft, content);
    std::filesystem::rename(draft, path);
  } catch (const std::system_error& error) {
    ::unlink(draft.c_str());
    throw Error("{}: cannot be written, and is unchanged: {}", path.string(),
                error.code().message());
  }
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::absolute(std::filesystem::temp_directory_path());
  name += "/perfband-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw Error("cannot create {}: {}; set TMPDIR to a writable folder", name,
                std::strerror(errno));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace perfband
