#include "os/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "os/descriptor.hpp"

namespace perfband {

MappedFile::MappedFile(const Path& path) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) throw Error("{}: cannot be read as a file: {}", path.string(), error.message());
  if (size_ == 0) return;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  void* start = file ? ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.get(), 0) : MAP_FAILED;
  if (start == MAP_FAILED) {
    throw Error("{}: cannot be read: {}", path.string(), std::strerror(errno));
  }
  start_ = static_cast<char*>(start);
}

MappedFile::~MappedFile() {
  if (start_ != nullptr) ::munmap(start_, size_);
}

void MappedFile::release(std::string_view part) {
  // A multiple of every page size, and large enough to keep the system calls few.
  constexpr std::size_t step = 4 * mebibyte;
  const std::size_t end =
      (static_cast<std::size_t>(part.data() - start_) + part.size()) / step * step;
  if (end <= released_) return;
  ::madvise(start_ + released_, end - released_, MADV_DONTNEED);
  released_ = end;
}

}  // namespace perfband
