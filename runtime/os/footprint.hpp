#pragma once

#include <map>
#include <set>
#include <string>

#include "os/files.hpp"

namespace perfband {

/// What a program and its descendants used, by absolute paths.
struct Footprint {
  enum class Use { looked_for, read };

  std::map<Path, Use> inputs;  ///< With those that it did not find, less those that it changed.
  std::set<Path> outputs;
  std::set<Path> overwritten;  ///< One process replaced what another had written and none had read.
  std::set<Path> state;        ///< Inputs that it changed.
  std::string server;          ///< The address of one that it used and did not start.
  std::string gap;             ///< Why this is not all.
};

/// A file's size and time of change; "folder"; or "" if there is none.
std::string stamp_of(const Path& path);

/// For a new child, just before it becomes a program. The child turns into a watcher that writes
/// to `log` and ends as the program ends; this returns in the process that is watched.
/// Watching slows every system call, so a watched run is no measurement.
void watch_from_here(const Path& log);

Footprint read_footprint(const Path& log);

}  // namespace perfband
