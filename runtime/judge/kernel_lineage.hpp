#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/policy.hpp"
#include "model/retuning.hpp"

namespace perfband {

/// An earlier kernel that one of today's has to be no worse than.
struct Forerunner {
  enum class Role { same, replaced, rival };
  std::string name;
  Role role = Role::same;
  const Expectation* figures = nullptr;
};

/// How today's kernels descend from those of a baseline or a base build.
class KernelLineage {
 public:
  /// `gated` are the names that are judged, and `present` all that the binary has.
  KernelLineage(std::map<std::string, Expectation> earlier, const std::vector<std::string>& gated,
                const KernelFigures& present);

  /// The same kernel or the one that it replaced, if there is one, and then any rivals.
  [[nodiscard]] std::vector<Forerunner> forerunners_of(const std::string& name) const;

  /// The earlier kernels that are gone and were not replaced.
  [[nodiscard]] const std::set<std::string>& removed() const { return removed_; }

  [[nodiscard]] const Metrics& figures_of(const std::string& name) const {
    return earlier_.at(name).metrics;
  }

 private:
  std::map<std::string, Expectation> earlier_;
  std::map<std::string, Predecessors> retuned_;
  std::set<std::string> removed_;
};

}  // namespace perfband
