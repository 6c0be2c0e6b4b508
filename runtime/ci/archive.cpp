#include "ci/archive.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "base/digest.hpp"
#include "ci/workspace.hpp"
#include "json/document.hpp"
#include "os/file_status.hpp"
#include "os/mapped_file.hpp"

namespace perfband {
namespace {

std::vector<Path> files_under(const Path& folder) {
  std::vector<Path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (is_regular_file(entry.symlink_status())) files.push_back(entry.path());
  }
  return files;
}

// Two names of one file have one time, and a program may compare the times of its data.
constexpr const char* times_name = "times.json";

std::string name_in(const Path& folder, const Path& file) {
  return digest_of(file.lexically_relative(folder).native());
}

// tar stores a file with several names once.
void link_identical_files(const Path& folder) {
  std::map<std::pair<std::uintmax_t, unsigned>, std::vector<Path>> distinct;
  Json times = Json::object();
  for (const Path& file : files_under(folder)) {
    const FileStatus status = status_of(file);
    if (status.size < 4096) continue;  // Many small files have one size, and little is gained.
    auto& alike = distinct[{status.size, status.mode}];
    const auto twin = std::find_if(alike.begin(), alike.end(), [&](const Path& other) {
      return MappedFile(file).bytes() == MappedFile(other).bytes();
    });
    if (twin == alike.end()) {
      alike.push_back(file);
    } else {
      std::filesystem::remove(file);
      create_hard_link(*twin, file);
      times[name_in(folder, file)] = status.modified;
    }
  }
  write_file_atomically(folder / times_name, to_text(times));
}

}  // namespace

void pack_archive(const Path& folder, const Path& archive) {
  link_identical_files(folder);
  require_in_log("packing the bundles",
                 {"tar", "--format=posix", "-cf", archive, "-C", folder, "."});
}

void unpack_archive(const Path& archive, const Path& folder) {
  create_directories(folder);
  require_in_log("unpacking the bundles", {"tar", "--no-same-owner", "-xf", archive, "-C", folder});
  const Path copy = folder / "copy";
  for (const Path& file : files_under(folder)) {
    if (hard_link_count(file) == 1) continue;
    copy_with_time(file, copy);
    std::filesystem::rename(copy, file);
  }
  const Document times(folder / times_name);
  for (const Path& file : files_under(folder)) {
    const auto time = times.root().find(name_in(folder, file));
    if (!time) continue;
    FileStatus status;
    status.modified = time->json().get<std::int64_t>();
    set_modified(file, status);
  }
}

}  // namespace perfband
