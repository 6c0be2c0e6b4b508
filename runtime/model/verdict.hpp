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

/// A reason in words. Results from before codes were stored have none.
struct Note {
  std::string code;
  std::string text;
};

std::vector<std::string> texts_of(const std::vector<Note>& notes);
bool has_code(const std::vector<Note>& notes, std::string_view code);

/// One gated figure of a case, against what it was compared with.
struct Check {
  std::string metric;  ///< Empty for the case's median or ratio.
  std::string unit;    ///< "s" for times, "x" for ratios, empty for counters.
  /// The committed figure. In a paired case: the base build's, times the declared allowance.
  std::optional<double> baseline;
  std::optional<double> measured;
  std::optional<Interval> interval;  ///< Of the judged figure; absent after a single process.
  Band band;
  Verdict verdict = Verdict::pass;
  std::optional<double> partner{};  ///< What the other side of a pair measured.
  /// Where the pair decided: `measured` on the scale of `baseline`, by the ratio of the two sides.
  std::optional<double> scaled{};

  [[nodiscard]] std::optional<double> judged() const { return scaled ? scaled : measured; }
};

/// A case's verdict: the worst of its checks that fails, or else the worst of all.
Verdict verdict_of(const std::vector<Check>& checks, bool advisory);

/// The judged figure over the baseline, less 1, where there is such a number.
std::optional<double> change_of(const Check& check);

/// `paired`: with a base build. `unpaired`: its test has a partner, but this case had none.
enum class Pairing { none, paired, unpaired, reference };

struct CaseResult {
  std::string name;
  Verdict verdict = Verdict::pass;
  std::vector<Check> checks;          ///< The median or ratio first, if the case has one.
  std::vector<Note> notes;            ///< The cause of a failure first.
  std::vector<std::string> warnings;  ///< Those of the notes that an update repeats.
  Pairing pairing = Pairing::none;
  int rounds = 0;                      ///< Processes, or pairs of them, behind the verdict.
  std::vector<CardRound> card_rounds;  ///< For a GPU case, discarded rounds included.
  /// What an update would store. Absent unless the case was measured steadily and without error.
  std::optional<Expectation> record;
  /// Of its entry in the baseline at the time, if an update would change it. Older results have
  /// none.
  std::string baseline_digest;
  /// In an update, where this program may stand for the case's figures from now on.
  std::optional<Standing> standing;
  std::string replaces;  ///< For a retuned kernel, the instantiation that it stands in for.
  bool gone = false;     ///< In the baseline, and the program no longer has it.
};

inline bool is_paired(const CaseResult& item) {
  return item.pairing == Pairing::paired || item.pairing == Pairing::reference;
}

}  // namespace perfband
