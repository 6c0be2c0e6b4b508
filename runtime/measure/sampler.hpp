#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/name_filter.hpp"
#include "judge/evidence.hpp"
#include "measure/program.hpp"

namespace perfband {

/// The test's program, and its partner if it has one: the base build's, or a kept reference.
class Sides {
 public:
  Sides(Program candidate, std::optional<Program> partner)
      : candidate_(std::move(candidate)), partner_(std::move(partner)) {}

  [[nodiscard]] const Program& candidate() const { return candidate_; }
  [[nodiscard]] const std::optional<Program>& partner() const { return partner_; }
  /// The family that RELATIVE_TO names.
  [[nodiscard]] const std::string& reference() const { return candidate_.spec().policy.reference; }

  /// Runs `action` if there is a partner. If that fails, the test goes on without it, since the
  /// change under test may be the fix.
  void with_partner(const std::function<void(const Program&)>& action);

  /// Both sides from new files, in which their code is shifted.
  [[nodiscard]] Sides run_from(std::shared_ptr<const FreshCopy> candidate,
                               std::shared_ptr<const FreshCopy> partner) const;

  bool are_identical = false;
  double patience = HUGE_VAL;  ///< For the answer of a process that takes turns, in seconds.
  Facts context;
  Reasons remarks;
  /// Whole runs of programs that turned down the offer of turns, kept as their first round.
  std::optional<Measurement> candidate_opening;
  std::optional<Measurement> partner_opening;
  double opening_seconds = 0;
  std::vector<std::string> partner_names;  ///< All that the partner's program has.

 private:
  Program candidate_;
  std::optional<Program> partner_;
};

/// Takes rounds of readings, each from fresh processes.
class Sampler {
 public:
  virtual ~Sampler() = default;
  /// Reads every case that `chosen` accepts. It must come first.
  virtual std::vector<Reading> first_round(const NameFilter& chosen) = 0;
  /// `names` are in the first round's order. With `Order::any`, they may be run apart.
  virtual std::vector<Reading> next_round(const std::vector<std::string>& names, Order order) = 0;
};

/// Marks the readings that come after a case of `all` that did not run.
void mark_order(const std::vector<std::string>& all, const NameFilter& did_run,
                std::vector<Reading>& readings);

/// One process after another.
std::unique_ptr<Sampler> whole_process_sampler(Sides& sides);

/// Offers the programs turns, and says if they all accept.
bool all_take_turns(Sides& sides);

/// Live processes that take turns.
std::unique_ptr<Sampler> turn_sampler(Sides& sides);

}  // namespace perfband
