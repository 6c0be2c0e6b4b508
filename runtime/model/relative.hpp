#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/case.hpp"

namespace perfband {

/// Which of a program's cases RELATIVE_TO names, and which of them each other case is divided by.
///
/// It names the start of their names ("cublas" divides "mine/64" by "cublas/64") or, where no name
/// starts so, one part of them ("Cublas" divides "gemm<half, Warp>" by "gemm<half, Cublas>").
class References {
 public:
  References() = default;
  References(std::string relative_to, const std::vector<std::string>& names);

  /// Whether there is no RELATIVE_TO.
  [[nodiscard]] bool empty() const { return relative_to_.empty(); }
  [[nodiscard]] bool includes(const std::string& name) const;
  /// "" if none fits, or several. The program may lack it.
  [[nodiscard]] std::string of(const std::string& name) const;

  /// `measured` with its median divided by that of `reference`, which is the case that of() names;
  /// an error if that is null or failed.
  [[nodiscard]] Case divide(Case measured, const Case* reference) const;

 private:
  [[nodiscard]] std::vector<std::string> all_fitting(const std::string& name) const;

  std::string relative_to_;
  /// By what stands before and after the part. Empty where the start of names is meant.
  std::map<std::pair<std::string, std::string>, std::string> by_surroundings_;
};

}  // namespace perfband
