#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/band.hpp"

namespace perfband {

/// A figure as one commit left it.
struct HistoryPoint {
  std::string commit;  ///< Empty for the work tree.
  std::string date;
  std::string subject;
  std::string case_name;        ///< What the case was called then.
  std::optional<double> value;  ///< Absent where the commit deleted it.
  std::string unit;             ///< As Check::unit.
  std::optional<Band> band;     ///< Absent for a metric that is not gated.
};

/// One figure of one case on one profile: the commits that changed it, oldest first.
struct FigureHistory {
  std::string profile;
  std::string case_name;
  std::string metric;  ///< Empty for the median or ratio.
  std::vector<HistoryPoint> points;
};

struct History {
  std::string test;
  std::vector<FigureHistory> series;
  std::vector<std::string> notes;
};

}  // namespace perfband
