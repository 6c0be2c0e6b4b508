#pragma once

#include <optional>
#include <string>

#include "model/test_kind.hpp"
#include "os/lock.hpp"

namespace perfband {

/// Keeps other perf tests, of any ctest process or user, from disturbing this one.
class Reservation {
 public:
  /// A GPU test to which CTest gave a GPU of its own is pointed at that GPU, and shares the
  /// machine with its like. Other timing tests get the machine alone.
  explicit Reservation(TestKind kind);

 private:
  std::optional<MachineLock> machine_;
  std::optional<MachineLock> gpu_;
};

}  // namespace perfband
