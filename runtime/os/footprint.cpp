#include "os/footprint.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "os/watch_log.hpp"

namespace perfband {
namespace {

// Python checks its bytecode against the source, and drivers file compiled kernels by content. So
// what these hold, and whether they exist, changes nothing that runs.
bool is_compiler_cache(const std::string& path) {
  const auto caches = {
      "/__pycache__",          "/.nv/",        "/nvidia/GLCache",     "/mesa_shader_cache",
      "/radv_builtin_shaders", "/AMD/VkCache", "/neo_compiler_cache", "/libsycl_cache"};
  return std::any_of(caches.begin(), caches.end(), [&](auto name) { return contains(path, name); });
}

}  // namespace

std::string stamp_of(const Path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return "";
  if (S_ISDIR(status.st_mode)) return "folder";
  return fmt::format("{} at {}.{:09}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

Footprint read_footprint(const Path& log) {
  Footprint footprint;
  footprint.gap = "the watched run did not end";
  bool listens = false;
  std::map<Path, std::string> first_stamps;
  std::map<Path, std::string> unread_writers;
  std::ifstream records(log, std::ios::binary);
  for (std::string head, text;
       std::getline(records, head, '\0') && std::getline(records, text, '\0') && !head.empty();) {
    const auto event = static_cast<WatchEvent>(head[0]);
    const std::string detail = head.substr(1);
    if (event == WatchEvent::ended) footprint.gap = text;
    if (event == WatchEvent::connected) footprint.server = text;
    if (event == WatchEvent::listened) listens = true;
    if (is_compiler_cache(text)) continue;
    const Path path = text;
    if (event == WatchEvent::replaced) {
      const auto [writer, is_first] = unread_writers.try_emplace(path, detail);
      if (!is_first && writer->second != detail) footprint.overwritten.insert(path);
    }
    if (event == WatchEvent::replaced || event == WatchEvent::wrote) footprint.outputs.insert(path);
    if (event == WatchEvent::read) unread_writers.erase(path);
    if ((event == WatchEvent::read || event == WatchEvent::looked_for) &&
        footprint.outputs.count(path) == 0) {
      first_stamps.try_emplace(path, detail);
      auto& use = footprint.inputs[path];
      if (event == WatchEvent::read) use = Footprint::Use::read;
    }
  }
  for (const auto& [path, stamp] : first_stamps) {
    const bool is_kernels = starts_with(path.native(), "/proc/") ||
                            starts_with(path.native(), "/sys/") ||
                            starts_with(path.native(), "/dev/");
    if (!is_kernels && stamp_of(path) == stamp) continue;
    footprint.inputs.erase(path);
    // A result file, for one, is looked for and then made.
    if (!is_kernels && !starts_with(path.native(), log.parent_path().native())) {
      footprint.keeps_state = true;
    }
  }
  if (listens) footprint.server.clear();
  return footprint;
}

}  // namespace perfband
