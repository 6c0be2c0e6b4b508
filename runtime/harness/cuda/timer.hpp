#pragma once

#include <functional>
#include <memory>

#include "../loop/batch.hpp"
#include "trace.hpp"
#include "workbench.hpp"

namespace perfband::cuda::detail {

/// Times one batch of samples. The GPU is idle before and after each call.
class Timer {
 public:
  virtual ~Timer() = default;

  /// Runs `enqueue`, and waits for all that it enqueued.
  virtual void sample(const std::function<void()>& enqueue) = 0;
  /// Sets the batch's timing, and may add notes.
  virtual void finish(harness::Batch& batch) = 0;

  /// The records behind finish(), for a timer that has any.
  [[nodiscard]] virtual const Trace* trace() const { return nullptr; }
};

/// Starts tracing for the rest of the process. Graphs instantiated earlier would be missed.
void attach_cupti();
/// `enqueue_seconds` is about how long the host takes to enqueue a sample. With `holds`, its
/// finish() throws harness::SampleAgain if the body's work escaped the hold.
std::unique_ptr<Timer> make_cupti_timer(const Workbench& bench, double enqueue_seconds, bool holds);
/// Whether CUPTI saw the GPU do any work because of `action`.
bool runs_traced_work(const std::function<void()>& action);

/// With `blocking`, a kernel holds the stream until the whole sample is enqueued.
std::unique_ptr<Timer> make_event_timer(const Workbench& bench, bool blocking);

}  // namespace perfband::cuda::detail
