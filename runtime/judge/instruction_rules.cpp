#include "judge/instruction_rules.hpp"

#include <string_view>

namespace perfband {
namespace {

double figure_or_zero(const Metrics& figures, const std::string& metric) {
  const auto found = figures.find(metric);
  return found == figures.end() ? 0 : found->second;
}

// Whether the widest accesses can have gone without being split. A float may have become a half.
// One access of 64 bits with none in its place was of a pointer or an index. And on AMD the scalar
// unit takes over a load that all lanes share.
bool were_no_vectors(const AccessMetrics& of, const Metrics& without, const Metrics& with) {
  const bool are_more = figure_or_zero(without, of.count) > figure_or_zero(with, of.count);
  if (with.at(of.bits) <= 32 && !are_more) return true;
  const double widest = figure_or_zero(with, of.widest);
  if (widest == 0 || figure_or_zero(without, of.count) != figure_or_zero(with, of.count) - widest)
    return false;
  return (widest == 1 && with.at(of.bits) == 64) ||
         (std::string_view(of.count) == kernel_metric::loads &&
          figure_or_zero(without, kernel_metric::scalar_loads) >
              figure_or_zero(with, kernel_metric::scalar_loads));
}

// Whether it matters that the metric is lower in `fewer` than in `more`.
bool is_significant(const std::string& metric, const Metrics& fewer, const Metrics& more) {
  const double least = fewer.at(metric);
  // An unrolled loop repeats its divisions, and its loads with them.
  if (metric == kernel_metric::divisions) {
    const double loads = figure_or_zero(fewer, kernel_metric::loads);
    return least == 0 || loads == 0 ||
           more.at(metric) / least > figure_or_zero(more, kernel_metric::loads) / loads;
  }
  if (metric == kernel_metric::tensor_batch) return least == 1;
  // A load that only left its loop is still read-only.
  if (metric == kernel_metric::loop_readonly_loads) {
    return least == 0 && figure_or_zero(fewer, kernel_metric::readonly_loads) == 0 &&
           figure_or_zero(fewer, kernel_metric::loads) > 0;
  }
  for (const auto& [count, bits, widest] : access_metrics) {
    // A kernel with no such access has no width.
    if (metric == bits) return least > 0 && !were_no_vectors({count, bits, widest}, fewer, more);
    if (metric != widest) continue;
    // A vector access that was split makes more accesses than it took away.
    constexpr double narrowest_vector = 64;
    return figure_or_zero(fewer, bits) == figure_or_zero(more, bits) &&
           figure_or_zero(more, bits) >= narrowest_vector &&
           figure_or_zero(fewer, count) > figure_or_zero(more, count);
  }
  return least == 0;
}

}  // namespace

std::optional<Better> instruction_direction(const std::string& metric) {
  if (metric == kernel_metric::fp64 || metric == kernel_metric::divisions) return Better::lower;
  for (const char* wanted :
       {kernel_metric::tensor, kernel_metric::group_tensor, kernel_metric::tensor_batch,
        kernel_metric::async_copies, kernel_metric::dependent_launch, kernel_metric::load_bits,
        kernel_metric::store_bits, kernel_metric::widest_loads, kernel_metric::widest_stores,
        kernel_metric::loop_readonly_loads}) {
    if (metric == wanted) return Better::higher;
  }
  return std::nullopt;
}

Position locate_instructions(const std::string& metric, const Metrics& before, const Metrics& now) {
  const auto better = instruction_direction(metric);
  if (!better || before.count(metric) == 0 || now.count(metric) == 0) return Position::inside;
  const double from = before.at(metric);
  const double to = now.at(metric);
  const bool matters =
      from < to ? is_significant(metric, before, now) : is_significant(metric, now, before);
  return matters ? locate(from, to, {0, 0, *better}) : Position::inside;
}

}  // namespace perfband
