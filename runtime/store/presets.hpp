#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/path.hpp"

namespace perfband {

/// The variables that a project's CMake presets set. A commit can change them as it can any others.
class Presets {
 public:
  enum class Part { environment, cache };

  /// Empty where the folder has no presets, or none that can be read.
  Presets(const Path& source, Part part);

  /// NAME=value for the environment variables that have a preset's value now.
  [[nodiscard]] std::vector<std::string> settings_in_effect() const;

  /// What `other` gives the variable where these presets give it `value`; nothing if it sets none.
  /// A value that is no preset's stays as it is.
  [[nodiscard]] std::optional<std::string> counterpart(const std::string& name,
                                                       const std::string& value,
                                                       const Presets& other) const;

 private:
  void read(const Path& file, std::set<Path>& seen);

  Path source_;
  Part part_;
  std::map<std::string, std::map<std::string, std::string>> values_;  // By variable and preset.
};

}  // namespace perfband
