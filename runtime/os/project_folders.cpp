#include "os/project_folders.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace perfband {
namespace {

bool lies_in(const Path& folder, const Path& path) {
  return !folder.empty() && (path == folder || starts_with(path.native(), folder.native() + "/"));
}

}  // namespace

const Path* ProjectFolders::root_of(const Path& path) const {
  const bool in_source = lies_in(source, path);
  if (!lies_in(build, path)) return in_source ? &source : nullptr;
  return in_source && source.native().size() > build.native().size() ? &source : &build;
}

Path ProjectFolders::settled(const Path& path) const {
  Path result;
  for (const Path& part : path.lexically_normal()) {
    if (part.empty()) continue;
    const bool is_inside = root_of(result) != nullptr;
    result /= part;
    std::error_code error;
    if (is_inside || !std::filesystem::is_symlink(result, error)) continue;
    if (Path real = std::filesystem::canonical(result, error); !error) result = std::move(real);
  }
  return result;
}

std::optional<Path> ProjectFolders::counterpart(const Path& path,
                                                const ProjectFolders& other) const {
  const Path* root = root_of(path);
  if (root == nullptr) return std::nullopt;
  const Path& other_root = root == &build ? other.build : other.source;
  return Path(other_root.native() + path.native().substr(root->native().size()));
}

Path repository_top(const Path& source) {
  for (Path folder = source; folder.has_relative_path(); folder = folder.parent_path()) {
    std::error_code unreadable;
    if (std::filesystem::exists(folder / ".git", unreadable)) return folder;
  }
  return source;
}

std::string with_paths_replaced(const std::string& word,
                                const std::function<std::string(const Path&)>& replacement) {
  std::string result;
  for (std::size_t start = 0; start <= word.size();) {
    const std::size_t end = std::min(word.find_first_of("=:;,", start), word.size());
    const std::string piece = word.substr(start, end - start);
    // "//" starts a URL's host.
    const bool is_path = starts_with(piece, "/") && !starts_with(piece, "//");
    result += is_path ? replacement(piece) : piece;
    if (is_path && piece.size() > 1 && piece.back() == '/' && result.back() != '/') result += '/';
    result += word.substr(end, 1);
    start = end + 1;
  }
  return result;
}

}  // namespace perfband
