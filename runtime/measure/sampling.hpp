#pragma once

#include <cstddef>

/// How long and how often the runner samples. tests/benchmarks/gate_quality.py measures the effect.
namespace perfband::sampling {

/// Whole host processes: short repetitions in blocks, since quiet moments are short.
constexpr double repetition_seconds = 0.0005;
constexpr int block_size = 3;
constexpr int most_blocks = 6;
/// Blocks are dropped to keep one case's share of a process near this.
constexpr double seconds_a_case = 0.03;
/// A paired program gets a process for each case while that takes less than this.
constexpr double lone_case_seconds = 0.25;

constexpr double gpu_repetition_seconds = 0.02;

/// Turns: a cycle gives each side one turn.
constexpr double turn_seconds = 0.0005;
/// A pair's turns are shorter, and so share more of the machine's noise, as far as they still hold
/// enough iterations to show a slowdown in one of ten.
constexpr double shortest_turn_seconds = 0.0002;
constexpr double fewest_iterations_a_turn = 6;
constexpr int lone_cycles = 9;
constexpr int paired_cycles = 11;
constexpr int identical_cycles = 5;  ///< In a first round, which has only to show a large gap.
constexpr int relative_cycles = 21;
constexpr int gpu_cycles = 3;  ///< For a GPU program without perfband's device harness.
/// Google Benchmark goes through all of a program's names at each turn, so in a large program
/// several cases share one.
constexpr std::size_t names_for_each_case_in_a_turn = 100;
/// Slow cases get fewer cycles: at least three within the first limit, and one past the second.
constexpr double seconds_a_pair = 0.25;
constexpr double slow_pair_seconds = 1;

/// Starting CUDA takes seconds, which would leave a case too few rounds for a verdict. After this
/// many it is charged to BUDGET after all, so that lasting doubt still ends.
constexpr int rounds_with_free_start_up = 20;

constexpr double cases_sharing_a_budget = 8;

/// A side that is silent for longer may be waiting for a lock that the other holds.
constexpr double first_patience_seconds = 5;

constexpr double most_watched_seconds = 300;

/// After a round that the machine spoiled, to let a hot card cool.
constexpr double pause_seconds = 0.25;

}  // namespace perfband::sampling
