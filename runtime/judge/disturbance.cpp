#include "judge/disturbance.hpp"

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
  if (locate(*before->median, *now.median, band) != Position::worse ||
      locate(*before->median, at_old_clock, band) == Position::worse) {
    return std::nullopt;
  }
  return reason::ClockFell{{*now.median, *now.clock_hz}, {*before->median, *before->clock_hz}};
}

}  // namespace perfband
