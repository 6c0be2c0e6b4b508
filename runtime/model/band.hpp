#pragma once

#include <optional>

namespace perfband {

enum class Better { lower, higher };

inline const char* name_of(Better better) { return better == Better::lower ? "lower" : "higher"; }

/// How far one figure may move from its baseline.
struct Band {
  double tolerance = 0.05;
  double floor = 0;  ///< In the figure's own unit.
  Better better = Better::lower;
};

enum class Position { better, inside, worse };

/// The one comparison behind every verdict: outside means past both tolerance and floor.
Position locate(double baseline, double measured, const Band& band);

/// `measured / baseline - 1`, or nothing from a baseline of zero.
std::optional<double> relative_change(double baseline, double measured);

}  // namespace perfband
