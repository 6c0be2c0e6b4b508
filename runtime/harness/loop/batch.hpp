// What one call of measure() learned, and the labels that carry it to the runner.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "json_text.hpp"

namespace perfband::harness {

/// How the figure is made. Baselines record the timer and the cache, and refuse any other.
struct Method {
  std::string device;         ///< The name of the device that runs the body.
  std::string timer;          ///< One word, such as "cupti".
  std::string cache;          ///< "cold", "warm" or "rotating".
  double step;                ///< See timer_steps.hpp.
  double peak_bandwidth = 0;  ///< In bytes a second; 0 if unknown.
};

/// All of a call's work of one name.
struct Share {
  std::string name;
  double seconds = 0;
  double count = 0;
  std::map<std::string, std::string> shape{};
};

/// Medians over a batch, for one call of the body. Only a tracer knows more than `seconds`.
struct Timing {
  double seconds = 0;  ///< While any of the work ran: overlap counts once, and gaps not at all.
  double span = 0;     ///< From the first start to the last end.
  double sum = 0;      ///< Each piece of work's own time, added up.
  double launches = 0;
  std::vector<Share> breakdown{};
};

/// The device during a batch. Whatever its API cannot tell is absent.
struct DeviceState {
  std::optional<unsigned> sm_mhz;
  std::optional<unsigned> memory_mhz;
  std::optional<std::vector<std::string>> clock_reasons;
  std::optional<unsigned> processes;  ///< The most that had it open, perfband's own included.
  std::string disturbance;            ///< How it spoiled the batch, if it did.
};

struct Batch {
  Method method{};
  std::size_t samples = 0;
  Timing timing;
  DeviceState state;
  std::vector<std::string> notes;
  double start_up_seconds = 0;  ///< Spent once a process, and so no cost of this case.
};

double median_of(std::vector<double> values);

JsonMembers batch_members(const Batch& batch);

/// runtime/formats/harness_details.cpp reads both labels.
std::string label_for_runner(const Batch& batch);
std::string label_for_person(const Batch& batch);

}  // namespace perfband::harness
