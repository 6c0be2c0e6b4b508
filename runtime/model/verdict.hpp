#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/statistics.hpp"
#include "model/band.hpp"
#include "model/card_state.hpp"
#include "model/policy.hpp"

namespace perfband {

/// From best to worst, so that the worst of several is their maximum.
enum class Verdict {
  skipped,
  pass,
  improved,
  drifted,
  new_case,
  missing,
  unsteady,
  regressed,
  error
};

std::string_view name_of(Verdict verdict);
std::optional<Verdict> verdict_named(std::string_view name);
bool fails(Verdict verdict, bool advisory);
/// The one that fails, or else the worse.
Verdict worse_of(Verdict left, Verdict right, bool advisory);

/// One gated figure of a case, against what it was compared with.
struct Check {
  std::string metric;  ///< Empty for the case's median or ratio.
  std::string unit;    ///< "s" for times, "x" for ratios, empty for counters.
  /// The committed figure. In a paired case: the base build's, times the declared allowance.
  std::optional<double> baseline;
  std::optional<double> measured;
  std::optional<Interval> interval;  ///< Of `measured`; absent after a single process.
  Band band;
  Verdict verdict = Verdict::pass;
};

/// `measured / baseline - 1`, where there is such a number.
std::optional<double> change_of(const Check& check);

/// `paired`: with a base build. `unpaired`: its test has a partner, but this case had none.
enum class Pairing { none, paired, unpaired, reference };

struct CaseResult {
  std::string name;
  Verdict verdict = Verdict::pass;
  std::vector<Check> checks;          ///< The median or ratio first, if the case has one.
  std::vector<std::string> notes;     ///< The cause of a failure first.
  std::vector<std::string> warnings;  ///< Those of the notes that an update repeats.
  Pairing pairing = Pairing::none;
  int rounds = 0;                      ///< Processes, or pairs of them, behind the verdict.
  std::vector<CardRound> card_rounds;  ///< For a GPU case, discarded rounds included.
  /// What an update would store. Absent unless the case was measured steadily and without error.
  std::optional<Expectation> record;
  /// Of its entry in the baseline at the time, if an update would change it. Older results have
  /// none.
  std::string baseline_digest;
  std::string replaces;  ///< For a retuned kernel, the instantiation that it stands in for.
  bool gone = false;     ///< In the baseline, and the program no longer has it.
};

}  // namespace perfband
