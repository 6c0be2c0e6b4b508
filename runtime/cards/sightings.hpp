#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <set>

namespace perfband {

/// Tells strangers from perfband's own benchmarks by NVML's samples alone, whatever ids those use.
/// No benchmark outlives its round, so a process that works both before a round and well after
/// that round began is a stranger.
class Sightings {
 public:
  using Time = std::chrono::system_clock::time_point;
  using WorkingSince = std::function<std::set<unsigned>(Time)>;

  /// `pids` worked before `now`, at which none of perfband's benchmarks runs.
  void add(const std::set<unsigned>& pids, Time now);

  [[nodiscard]] bool empty() const { return first_seen_.empty(); }

  /// The strangers that have worked since then.
  [[nodiscard]] unsigned strangers(Time since, const WorkingSince& working_since) const;

 private:
  std::map<unsigned, Time> first_seen_;
};

}  // namespace perfband
