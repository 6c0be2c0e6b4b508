#include "measure/layout_rounds.hpp"

#include <utility>

#include "measure/coexistence.hpp"
#include "os/supervision.hpp"

namespace perfband {
namespace {

// Linkers place functions at multiples of this, so four steps go once round a cache line.
constexpr std::size_t finest_step = 16;
// AVX code needs its constants aligned so.
constexpr std::size_t coarse_step = 32;
constexpr std::size_t line_bytes = 64;
constexpr std::size_t lines_in_page = 64;

}  // namespace

LayoutRounds::LayoutRounds(Sampler& sampler, Sides& sides) : sampler_(sampler), sides_(sides) {
  if (sides.partner() && !sides.candidate().on_gpu() &&
      !code_files_of(sides.candidate().spec()).empty() &&
      !code_files_of(sides.partner()->spec()).empty()) {
    step_ = finest_step;
  }
}

std::optional<std::vector<Reading>> LayoutRounds::next_round(const std::vector<std::string>& names,
                                                             Order order) {
  if (!sides_.partner()) {
    step_.reset();
    return std::nullopt;
  }
  const Sides originals = sides_;
  auto readings = read_copies(names, order);
  sides_ = originals;
  if (readings) {
    layout_ = (layout_ + 1) % layout_count;
    return readings;
  }
  kill_leftover_processes(0);
  step_ = step_ > 0U ? std::optional(step_ == finest_step ? coarse_step : 0) : std::nullopt;
  layout_ = 0;
  return std::nullopt;
}

// Branch predictors also tell a page's lines apart. The system chooses only the page at random.
std::size_t LayoutRounds::next_shift() {
  if (step_ == 0U) return 0;
  return layout_ * step_.value() + line_bytes * (1 + random_() % lines_in_page);
}

std::optional<std::vector<Reading>> LayoutRounds::read_copies(const std::vector<std::string>& names,
                                                              Order order) try {
  sides_ = sides_.freshly_copied([this] { return next_shift(); });
  const bool is_shifted = sides_.candidate().is_shifted() && sides_.partner()->is_shifted();
  std::vector<Reading> readings = sampler_.next_round(names, order);
  if (!sides_.partner()) return std::nullopt;
  for (Reading& reading : readings) reading.layout = {layout_, is_shifted};
  return readings;
} catch (const RunFailure&) {
  if (sides_.candidate().is_overdue()) throw;
  return std::nullopt;
} catch (const FailedTogether&) {
  return std::nullopt;
}

}  // namespace perfband
