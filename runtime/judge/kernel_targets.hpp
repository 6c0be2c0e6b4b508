#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/architecture.hpp"
#include "model/retuning.hpp"

namespace perfband {

/// The architectures for which a binary or a baseline has each kernel.
class KernelTargets {
 public:
  explicit KernelTargets(const std::set<std::string>& case_names);

  /// The case whose machine code a card of `name`'s architecture runs for that kernel.
  [[nodiscard]] std::optional<std::string> run_in_place_of(const std::string& name) const;

  /// Whether a case that is not among these went with its architecture, and not with its kernel.
  [[nodiscard]] bool lacks_architecture_of(const std::string& name) const;

 private:
  std::map<std::string, std::vector<Architecture>> by_kernel_;
  std::set<std::string> cards_;
};

/// What each case of `appeared`, which are among `now`, has to be no worse than: the one that it
/// replaces, and what its cards ran before.
std::map<std::string, Predecessors> predecessors_of(const std::vector<std::string>& appeared,
                                                    const KernelFigures& before,
                                                    const KernelFigures& now);

std::set<std::string> names_among(const KernelFigures& figures);

/// Whether the case is one of the kernels of perfband's harness, which earlier releases recorded.
bool is_of_harness(const std::string& name);

}  // namespace perfband
