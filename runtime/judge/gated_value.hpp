#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "judge/basis.hpp"
#include "judge/layouts.hpp"
#include "model/verdict.hpp"

namespace perfband {

/// One gated value of a case (its median, its ratio or a metric) with the evidence so far.
struct GatedValue {
  std::string metric;
  std::string unit;
  Band band;
  std::optional<double> committed{};
  std::optional<double> partner_committed{};
  std::string case_name{};

  Series own{};
  /// In a pair. Its budget is spent once the wait for a quiet moment is.
  Series partner{};
  std::vector<double> ratios{};  ///< One for each of `own`; NaN where the partner's value was 0.
  bool takes_turns = false;
  bool partner_is_proven = true;
  bool lacks_reference = false;  ///< A program that could have one has none for this figure.
  /// Of the median or ratio only: the best turn or process of each side, and the policy's limit.
  std::optional<double> own_best{};
  std::optional<double> partner_best{};
  std::optional<double> max_drift{};
  std::optional<LayoutEvidence> layouts{};  ///< Where the pair can be measured in others.
};

struct ValueJudgement {
  Check check;
  std::optional<double> to_record{};  ///< Absent where the committed value stands.
  /// Each side's value on the baseline's scale, if it may stand for the figure from now on.
  std::optional<double> standing{};
  std::optional<double> partner_standing{};
  Reasons reasons{};
};

enum class NextRound { as_built, in_next_layout };
using ValueAnswer = std::variant<ValueJudgement, NextRound>;

/// Whether two sides with the same bytes measure as alike as such sides do.
bool measure_alike(double partner, double own, Band band);

ValueAnswer judge_value(const Situation& situation, Against against, const GatedValue& value);

}  // namespace perfband
