#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/path.hpp"

namespace perfband {

/// Where one build of a project keeps its files. Both are free of links.
struct ProjectFolders {
  Path source;
  Path build;

  /// The innermost of the two that holds `path`, or null.
  [[nodiscard]] const Path* root_of(const Path& path) const;

  /// `path` with its links followed only until it is inside, so that it keeps its place there.
  [[nodiscard]] Path settled(const Path& path) const;

  /// What has the place of `path` in `other`.
  [[nodiscard]] std::optional<Path> counterpart(const Path& path,
                                                const ProjectFolders& other) const;
};

/// The nearest folder at or above `source` with a `.git`, or else `source`.
Path repository_top(const Path& source);

/// Replaces each absolute path in a word such as "--in=/a" or "PATH=/a:/b".
std::string with_paths_replaced(const std::string& word,
                                const std::function<std::string(const Path&)>& replacement);

}  // namespace perfband
