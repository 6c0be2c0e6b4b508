#pragma once

#include <optional>

#include "judge/sequential.hpp"
#include "model/case.hpp"

namespace perfband {

// What is new, missing, declared or drifted, for timed cases, kernels and `compare` alike.

/// For a case that has no figure now. `status` is absent if the program does not have it.
Verdict verdict_without_figure(std::optional<Status> status, bool is_expected);

/// How a figure stands to its record.
enum class Record {
  not_needed,  ///< The machine has no baselines, and a base decides alone.
  absent,
  holds,
  exceeded,
  declared,  ///< The change has recorded it as it is now, which is worse than in the base.
};

/// `compared` is what the comparison with a partner came to, or `pass` if there was none.
Verdict settle(Verdict compared, Record record);

/// `value`, moved as `from` was moved to `to`: by the same factor or, from zero, the same amount.
double moved_like(double value, double from, double to);

/// The bounds around a base's figure. A change that moves the baseline moves one of them alike.
Bounds bounds_around_base(double base, std::optional<double> base_committed,
                          std::optional<double> committed, const Band& band);

}  // namespace perfband
