#pragma once

#include <string>
#include <vector>

#include "model/verdict.hpp"

namespace perfband {

/// Cases whose names differ only in one number, which is taken for their size.
struct CaseFamily {
  struct Member {
    double size;
    std::string label;  ///< The size as the name gives it, such as "2^20".
    const CaseResult* item;
  };

  std::string name;             ///< With "*" for the size: "gemm<half>/n:*".
  std::vector<Member> members;  ///< At least two, smallest first. Each has a median or a ratio.
  Verdict worst = Verdict::skipped;
};

/// Worst first. Where names hold several numbers, the size is the one with the most values.
std::vector<CaseFamily> families_of(const std::vector<CaseResult>& cases);

}  // namespace perfband
