#include "cards/sightings.hpp"

#include <gmock/gmock.h>

namespace perfband {

TEST(Sightings, AStrangerOutlastsTheStartOfARound) {
  using namespace std::chrono_literals;
  const Sightings::Time start{100s};
  // The last sample of a benchmark that has ended, of a stranger, and of the round's own benchmark.
  const std::map<unsigned, Sightings::Time> last_work{
      {1, start + 900ms}, {2, start + 1500ms}, {3, start + 1500ms}};
  const auto working_since = [&](Sightings::Time since) {
    std::set<unsigned> pids;
    for (const auto& [pid, time] : last_work) {
      if (time >= since) pids.insert(pid);
    }
    return pids;
  };
  Sightings sightings;
  sightings.add({1, 2}, start);
  EXPECT_EQ(sightings.strangers(start - 1s, working_since), 1);
  // Short rounds add up, and a stranger that has stopped spoils no more of them.
  sightings.add({1, 2, 3}, start + 1200ms);
  EXPECT_EQ(sightings.strangers(start + 200ms, working_since), 1);
  EXPECT_EQ(sightings.strangers(start + 2s, working_since), 0);
}

}  // namespace perfband
