#include "os/project_folders.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace perfband {

bool lies_in(const Path& folder, const Path& path) {
  const std::string& name = path.native();
  const std::size_t size = folder.native().size();
  return size > 0 && starts_with(name, folder.native()) &&
         (name.size() == size || name[size] == '/');
}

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

std::string_view leading_path(std::string_view text) {
  std::string_view longest;
  for (std::size_t end = 2; end <= text.size(); ++end) {
    const bool ends_folder = end < text.size() && text[end] == '/';
    if (end < text.size() && !ends_folder && path_ends.find(text[end]) == std::string_view::npos)
      continue;
    std::error_code unreadable;
    if (text[end - 1] != '/' && std::filesystem::exists(text.substr(0, end), unreadable)) {
      longest = text.substr(0, end);
    } else if (ends_folder && text[end - 1] != '/') {
      break;
    }
  }
  return longest;
}

std::string with_paths_replaced(std::string_view word, const PathReplacement& replacement) {
  const auto follows_separator = [&](std::size_t at) {
    return at == 0 || word[at - 1] == '(' || word[at - 1] == '@' ||
           path_ends.find(word[at - 1]) != std::string_view::npos;
  };
  std::string result;
  for (std::size_t at = 0; at < word.size();) {
    // A path may also follow a one-letter option, such as -I.
    const bool may_start =
        word[at] == '/' &&
        (follows_separator(at) || (at >= 2 && word[at - 2] == '-' && follows_separator(at - 2)));
    const std::string_view path = may_start ? leading_path(word.substr(at)) : "";
    const auto replaced = path.empty() ? std::nullopt : replacement(path);
    result += replaced ? *replaced : word.substr(at, 1);
    at += replaced ? path.size() : 1;
  }
  return result;
}

}  // namespace perfband
