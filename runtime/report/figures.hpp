#pragma once

#include <string>
#include <vector>

#include "model/test_result.hpp"

namespace perfband {

/// A check's cells, as every table shows them. An absent figure is "-".
struct CheckFigures {
  std::string baseline;
  std::string measured;
  std::string change;
  std::string interval;  ///< Empty after a single process.
  std::string band;
  std::string partner{};  ///< Empty where there was none.
  std::string before{};   ///< The partner's figure where the pair decided, or else the baseline.
};

CheckFigures figures_of(const Check& check, Pairing pairing = Pairing::none);

/// Whether dividing the two figures shown gives about the change, which a noisy pair's need not.
bool figures_give_change(const Check& check);

/// "2 regressed, 1 new, 14 pass", worst first.
std::string tally(const std::vector<CaseResult>& cases);

/// A retuned kernel's is "gemm<64> -> gemm<128> [sm_90]".
std::string shown_name(const CaseResult& item);

}  // namespace perfband
