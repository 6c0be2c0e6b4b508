#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/acceptance.hpp"

namespace perfband {

/// In the order in which a reviewer should read them.
enum class Effect { loosens, renames, tightens, adds, neutral };

std::string_view name_of(Effect effect);

/// One line of the baseline diff.
struct BaselineChange {
  Effect effect = Effect::neutral;
  std::string what;  ///< "median raised", "advisory turned on".
  std::string before{};
  std::string after{};
  std::optional<double> change{};  ///< `after / before - 1`, for a figure.
  std::string case_name{};         ///< Empty where it concerns the whole test.
  std::string test{};              ///< Empty where it concerns the whole profile.
  std::string profile{};
  std::string file{};  ///< From the top of the repository.
};

struct BaselineDiff {
  std::string base;        ///< As it was typed.
  std::string merge_base;  ///< The commit that was compared with.
  /// What loosens the gate first: whole profiles and tests, then settings, then the largest moves.
  std::vector<BaselineChange> changes;
  std::vector<std::string> errors;  ///< One for each file that the change leaves unreadable.
  std::map<std::string, Acceptance> added_acceptances{};  ///< By their files.
};

}  // namespace perfband
