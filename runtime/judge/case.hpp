#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "judge/basis.hpp"
#include "model/verdict.hpp"

namespace perfband {

struct CaseJudgement {
  CaseResult result;  ///< Less its words, which the reports make from the rest.
  Reasons reasons{};  ///< The cause of a failure first.
  Against against = Against::nothing;
  std::optional<KeptCase> to_keep{};  ///< What a reference of this program would hold for it.
  std::optional<KeptCase> partner_to_keep{};  ///< The same for a rebuilt commit.
  /// For each of `result.card_rounds`, why it was discarded.
  std::vector<std::optional<reason::Disturbance>> discards{};
  bool was_shifted = false;  ///< It was also measured with its code in other places.
};

struct MeasureAgain {
  Order order = Order::any;
  bool was_spoiled = false;  ///< By the machine, which a pause may help.
  bool in_next_layout = false;
};

/// What the evidence says of one case.
std::variant<CaseJudgement, MeasureAgain> judge_case(const Situation& situation,
                                                     const CaseBasis& basis,
                                                     const CaseEvidence& evidence);

/// One case of a new result file against the same case of an old one. Either may be null.
CaseJudgement judge_between_files(const Case* before, const Case* after, const Policy& policy);

}  // namespace perfband
