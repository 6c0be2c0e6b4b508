#include "measure/layout_rounds.hpp"

#include <memory>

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

LayoutRounds::LayoutRounds(Sampler& sampler, Sides& sides)
    : sampler_(sampler),
      sides_(sides),
      state_(sides.partner() && !sides.candidate().on_gpu() ? OtherLayouts::possible
                                                            : OtherLayouts::impossible),
      step_(finest_step) {}

void LayoutRounds::begin() {
  if (sides_.partner()) {
    candidate_files_ = code_files_of(sides_.candidate().spec());
    partner_files_ = code_files_of(sides_.partner()->spec());
  }
  const bool has_files = !candidate_files_.empty() && !partner_files_.empty();
  state_ = has_files ? OtherLayouts::begun : OtherLayouts::impossible;
}

std::optional<std::vector<Reading>> LayoutRounds::next_round(const std::vector<std::string>& names,
                                                             Order order) {
  if (!sides_.partner()) {
    state_ = OtherLayouts::impossible;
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
  if (step_ == 0) state_ = OtherLayouts::impossible;
  step_ = step_ == finest_step ? coarse_step : 0;
  layout_ = 0;
  return std::nullopt;
}

// Branch predictors also tell a page's lines apart. The system chooses only the page at random.
std::size_t LayoutRounds::next_shift() {
  if (step_ == 0) return 0;
  return layout_ * step_ + line_bytes * (1 + random_() % lines_in_page);
}

std::optional<std::vector<Reading>> LayoutRounds::read_copies(const std::vector<std::string>& names,
                                                              Order order) try {
  const auto copy_of = [this](const std::vector<Path>& files) {
    return std::make_shared<const FreshCopy>(files, [this] { return next_shift(); });
  };
  sides_ = sides_.run_from(copy_of(candidate_files_), copy_of(partner_files_));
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
