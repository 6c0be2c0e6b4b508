#include "judge/disturbance.hpp"

#include <algorithm>

#include "judge/gated_value.hpp"

namespace perfband {

std::optional<reason::Disturbance> disturbance_in(const Reading& reading,
                                                  const Situation& situation,
                                                  const CaseBasis& basis, bool is_paired) {
  const Case& now = reading.candidate;
  // Whatever disturbed the same bytes did no harm, if both sides still measured alike.
  if (is_paired && situation.likeness == Likeness::identical && now.median &&
      (basis.committed || !situation.has_profile()) &&
      measure_alike(*reading.partner->median, *now.median,
                    main_band(basis.policy, expectation_of(now)))) {
    return std::nullopt;
  }
  if (reading.busy_neighbours > 0 && !basis.policy.shared_gpu) {
    return reason::GpuInUse{reading.busy_neighbours};
  }
  const Case* partner = is_paired ? &*reading.partner : nullptr;
  for (const Case* side : {&now, partner}) {
    if (side != nullptr && !side->disturbance.empty()) return reason::Said{side->disturbance};
  }
  if (!now.clock_hz || now.unit != "s" || !now.median) return std::nullopt;
  const auto before = partner != nullptr ? expectation_of(*partner) : basis.committed;
  if (!before || !before->median || !before->clock_hz) return std::nullopt;
  const Band band = main_band(basis.policy, basis.committed.value_or(*before));
  const double at_old_clock = *now.median * *now.clock_hz / *before->clock_hz;
  const Position as_measured = locate(*before->median, *now.median, band);
  const Position at_one_clock = locate(*before->median, at_old_clock, band);
  if (as_measured == at_one_clock) return std::nullopt;
  const reason::Cycles own{*now.median, *now.clock_hz};
  const reason::Cycles other{*before->median, *before->clock_hz};
  if (as_measured == Position::worse) return reason::ClockFell{own, other};
  // Discarding only the pairs that look slower would leave those that look faster.
  if (as_measured == Position::better && is_paired) {
    return reason::PartnersClockFell{own, other, at_one_clock == Position::worse};
  }
  return std::nullopt;
}

bool is_lasting_gain_in_clock(const std::vector<std::optional<reason::Disturbance>>& discards) {
  constexpr std::size_t fewest_rounds = 3;
  const auto is_gain = [](const std::optional<reason::Disturbance>& discard) {
    const auto* clocks = discard ? std::get_if<reason::PartnersClockFell>(&*discard) : nullptr;
    return clocks != nullptr && !clocks->hides_slowdown;
  };
  return discards.size() >= fewest_rounds && std::all_of(discards.begin(), discards.end(), is_gain);
}

}  // namespace perfband
