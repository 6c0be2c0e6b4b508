#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/basis.hpp"
#include "model/verdict.hpp"

namespace perfband {

/// One gated value of a case (its median, its ratio or a metric) with the evidence so far.
struct GatedValue {
  std::string metric;
  std::string unit;
  Band band;
  std::optional<double> committed{};
  std::optional<double> partner_committed{};

  Series own{};
  std::vector<double> partner{};  ///< One for each of `own`, in a pair.
  std::vector<double> ratios{};   ///< NaN where the partner's value was 0.
};

struct ValueJudgement {
  Check check;
  std::optional<double> to_record{};  ///< Absent where the committed value stands.
  double standing = 0;                ///< The program's own value, on the baseline's scale.
  Reasons reasons{};
};

/// Nothing while another round is needed.
std::optional<ValueJudgement> judge_value(const Situation& situation, Against against,
                                          const GatedValue& value);

}  // namespace perfband
