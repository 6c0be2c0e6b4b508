#include "judge/settlement.hpp"

#include <algorithm>

namespace perfband {

Verdict verdict_without_figure(std::optional<Status> status, bool is_expected) {
  if (status && status != Status::skipped) return Verdict::error;
  return is_expected ? Verdict::missing : Verdict::skipped;
}

Verdict settle(Verdict compared, Record record) {
  if (record == Record::absent) return std::max(compared, Verdict::new_case);
  if (record == Record::exceeded) return std::max(compared, Verdict::drifted);
  return record == Record::declared && compared == Verdict::regressed ? Verdict::pass : compared;
}

double moved_like(double value, double from, double to) {
  return from > 0 && to > 0 ? value * (to / from) : value + (to - from);
}

Bounds bounds_around_base(double base, std::optional<double> base_committed,
                          std::optional<double> committed, const Band& band) {
  Bounds bounds{base, base, band};
  if (committed && base_committed) {
    const double declared = moved_like(base, *base_committed, *committed);
    const bool slower = locate(base, declared, {0, 0, band.better}) == Position::worse;
    (slower ? bounds.limit : bounds.target) = declared;
  }
  return bounds;
}

}  // namespace perfband
