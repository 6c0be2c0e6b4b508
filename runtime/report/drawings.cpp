#include "report/drawings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/quantity.hpp"
#include "report/figures.hpp"
#include "report/terminal.hpp"

namespace perfband {
namespace {

// In pixels. The figures lie above, and their positions in the band below.
namespace plot {
constexpr int width = 360, height = 226;
constexpr int left = 76, right = 334;
constexpr int top = 12, bottom = 122;
constexpr int band_middle = 172, band_half = 10;
constexpr int letter_width = 7;
}  // namespace plot

// Logarithmic where the values span enough for that to help.
class PlotScale {
 public:
  PlotScale(const std::vector<double>& values, int from, int to)
      : least_(*std::min_element(values.begin(), values.end())),
        most_(*std::max_element(values.begin(), values.end())),
        from_(from),
        to_(to) {}

  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double most() const { return most_; }

  long operator()(double value) const {
    const bool logarithmic = least_ > 0 && most_ >= 8 * least_;
    const double share = logarithmic ? std::log(value / least_) / std::log(most_ / least_)
                                     : (value - least_) / (most_ - least_);
    return std::lround(from_ + (to_ - from_) * (std::isfinite(share) ? share : 0.5));
  }

 private:
  double least_, most_;
  int from_, to_;
};

std::string plot_label(long x, long y, const char* anchor, const std::string& text) {
  return fmt::format("<text x={} y={} text-anchor={}>{}</text>", x, y, anchor, html_text(text));
}

std::string plot_frame(const PlotScale& y, const std::string& unit) {
  std::string marks = fmt::format(
      R"(<rect class=band x={0} y={1} width={2} height={3} /><path class=baseline d="M{0} {4}h{2}"/>)",
      plot::left - 6, plot::band_middle - plot::band_half, plot::right - plot::left + 12,
      2 * plot::band_half, plot::band_middle);
  marks += plot_label(plot::left - 10, plot::band_middle - 16, "end", "worse") +
           plot_label(plot::left - 10, plot::band_middle + 4, "end", "band") +
           plot_label(plot::left - 10, plot::band_middle + 24, "end", "better");
  for (const double value : {y.least(), y.most()}) {
    marks += fmt::format(R"(<path class=grid d="M{} {}H{}"/>)", plot::left - 6, y(value),
                         plot::right + 6);
    marks += plot_label(plot::left - 10, y(value) + 4, "end",
                        unit == "x" ? format_number(value) + "x" : format_quantity(value, unit));
  }
  return marks;
}

// Labels that would run into the one before are left out.
std::string size_labels(const CaseFamily& family, const PlotScale& x) {
  std::string marks;
  long free_from = 0;
  for (const CaseFamily::Member& member : family.members) {
    const long half = static_cast<long>(member.label.size() + 1) * plot::letter_width / 2;
    const long middle = std::min(x(member.size), plot::width - half);
    if (middle - half < free_from) continue;
    marks += plot_label(middle, plot::height - 6, "middle", member.label);
    free_from = middle + half;
  }
  return marks;
}

std::string plotted_case(const CaseResult& item, long x, const PlotScale& y) {
  const Check& check = item.checks[0];
  std::string marks;
  if (check.baseline) {
    marks += fmt::format(R"(<path class=baseline d="M{} {}h12"/>)", x - 6, y(*check.baseline));
  }
  if (check.measured) marks += fmt::format("<circle cx={} cy={} r=3 />", x, y(*check.judged()));
  if (check.baseline && check.measured) {
    const auto in_band = [&](double figure) {
      return std::lround(plot::band_middle -
                         plot::band_half * position_in_band(*check.baseline, figure, check.band));
    };
    marks += fmt::format("<circle cx={} cy={} r=3 />", x, in_band(*check.judged()));
    if (check.interval) {
      marks += fmt::format(R"(<path d="M{} {}V{}"/>)", x, in_band(check.interval->low),
                           in_band(check.interval->high));
    }
  }
  const CheckFigures figures = figures_of(check);
  const std::string title = fmt::format("{}: {} to {} ({}), band {}", item.name, figures.before,
                                        figures.measured, figures.change, figures.band);
  return fmt::format("<g class={}><title>{}</title>{}</g>", name_of(check.verdict),
                     html_text(title), marks);
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '<' || letter == '>' || letter == '&' || letter == '"') {
      result += fmt::format("&#{};", code);
    } else if (code < 0x20 && letter != '\n') {
      result += printable({&letter, 1});
    } else {
      result += letter;
    }
  }
  return result;
}

double position_in_band(double baseline, double figure, const Band& band) {
  if (figure == baseline) return 0;
  // As in locate(), the tolerance is a share of the smaller of the two figures.
  const bool grew = std::abs(figure) > std::abs(baseline);
  const double share = grew ? band.tolerance : band.tolerance / (1 + band.tolerance);
  const double edge = std::max(band.floor, share * std::abs(baseline));
  const double widths = edge > 0 ? std::abs(figure - baseline) / edge : HUGE_VAL;
  const double distance = widths <= 1 ? widths : std::min(3.0, 1 + std::log2(widths) / 2);
  return (figure > baseline) == (band.better == Better::lower) ? distance : -distance;
}

// 200px wide, with the baseline at 100px and the band's edges 30px to each side.
std::string band_drawing(const Check& check) {
  if (!check.baseline || !check.measured) return "";
  const auto x = [&](double figure) {
    return std::lround(100 + 30 * position_in_band(*check.baseline, figure, check.band));
  };
  std::string marks = fmt::format("<circle cx={} cy=9 r=4 />", x(*check.judged()));
  if (check.interval) {
    marks += fmt::format(R"(<path d="M{} 9H{}" stroke-width=3><title>{}</title></path>)",
                         x(check.interval->low), x(check.interval->high),
                         html_text(figures_of(check).interval));
  }
  return fmt::format("<svg class={}>{}</svg>", name_of(check.verdict), marks);
}

std::string family_plot(const CaseFamily& family) {
  std::vector<double> sizes;
  std::vector<double> figures;
  for (const CaseFamily::Member& member : family.members) {
    sizes.push_back(member.size);
    for (const auto& figure : {member.item->checks[0].baseline, member.item->checks[0].judged()}) {
      if (figure) figures.push_back(*figure);
    }
  }
  // Without zero, the noise in a flat family would fill the plot.
  const auto [least, most] = std::minmax_element(figures.begin(), figures.end());
  if (*least > 0 && *most < 8 * *least) figures.push_back(0);
  const PlotScale x(sizes, plot::left, plot::right);
  const PlotScale y(figures, plot::bottom, plot::top);

  std::string baseline;
  std::string points;
  for (const CaseFamily::Member& member : family.members) {
    if (const auto& figure = member.item->checks[0].baseline) {
      baseline += fmt::format("{}{} {}", baseline.empty() ? 'M' : 'L', x(member.size), y(*figure));
    }
    points += plotted_case(*member.item, x(member.size), y);
  }
  return fmt::format(
      R"(<figure><figcaption><code>{}</code></figcaption><svg width={} height={}>{}{}<path class=baseline d="{}"/>{}</svg></figure>)",
      html_text(family.name), plot::width, plot::height,
      plot_frame(y, family.members[0].item->checks[0].unit), size_labels(family, x), baseline,
      points);
}

}  // namespace perfband
