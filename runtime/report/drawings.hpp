// The HTML report's pictures, as inline SVG.
#pragma once

#include <string>
#include <string_view>

#include "model/verdict.hpp"
#include "report/families.hpp"

namespace perfband {

/// Safe as an element's text, and inside a quoted attribute.
std::string html_text(std::string_view text);

/// Where a figure is drawn: 0 at the baseline, 1 and -1 at the band's worse and better edges.
/// Beyond the band the scale is logarithmic, and it ends at 3 and -3.
double position_in_band(double baseline, double figure, const Band& band);

/// One figure against its band; "" if it lacks a baseline or a measurement.
std::string band_drawing(const Check& check);

/// A family's baselines and measurements over its size, and below them each against its band.
std::string family_plot(const CaseFamily& family);

}  // namespace perfband
