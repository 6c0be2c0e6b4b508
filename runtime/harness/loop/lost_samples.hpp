#pragma once

#include <stdexcept>

namespace perfband::harness {

/// A fault of the timer and not of the body. The loop takes the batch again, a few times.
class LostSamples : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The back end has changed how it samples, which it may do once, and wants the batch again.
class SampleAgain : public std::exception {};

}  // namespace perfband::harness
