#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "measure/program.hpp"

namespace perfband {

/// A live benchmark process that runs some cases for a moment whenever it is asked.
class TurnTaker {
 public:
  struct Turn {
    std::vector<Case> measured;
    bool is_parallel = false;  ///< Other threads, or child processes, may have done part of it.
  };

  /// Starts the program with an offer of turns. An answer that takes longer than `patience` throws
  /// NoAnswer.
  explicit TurnTaker(const Program& program, double patience = HUGE_VAL);

  [[nodiscard]] bool accepted() const { return accepted_; }
  /// A program that did not accept runs as a whole, and this waits for its results.
  Measurement whole_run() { return program_.collect(process_, slot_); }

  /// In the program's order.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const { return selectors_.count(name) != 0; }

  /// `core` pins the turn. With `then_freeze`, the process stands still until its next one.
  Turn take_turn(const std::vector<std::string>& names, double seconds, std::optional<int> core,
                 bool then_freeze);

  /// Lets it end, and throws RunFailure unless it ends well.
  void finish();

 private:
  void thaw();

  const Program& program_;
  double patience_;
  ResultSlot slot_;
  Process process_;
  std::vector<std::string> names_;
  std::map<std::string, std::string> selectors_;
  bool accepted_ = false;
  bool frozen_ = false;
};

}  // namespace perfband
