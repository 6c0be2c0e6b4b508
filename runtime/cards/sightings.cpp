#include "cards/sightings.hpp"

#include <algorithm>
#include <utility>

#include "harness/cuda/card.hpp"

namespace perfband {

void Sightings::add(const std::set<unsigned>& pids, Time now) {
  // The id of a process that has gone may be given to a benchmark.
  const std::map<unsigned, Time> earlier = std::exchange(first_seen_, {});
  for (const unsigned pid : pids)
    first_seen_[pid] = earlier.count(pid) != 0 ? earlier.at(pid) : now;
}

unsigned Sightings::strangers(Time since, const WorkingSince& working_since) const {
  unsigned count = 0;
  for (const auto& [pid, seen] : first_seen_) {
    // A benchmark's last work may show in a sample that is taken after it has ended.
    if (working_since(std::max(since, seen + card::sample_period)).count(pid) != 0) ++count;
  }
  return count;
}

}  // namespace perfband
