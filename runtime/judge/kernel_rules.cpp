#include "judge/kernel_rules.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "judge/instruction_rules.hpp"
#include "model/kernel_metric.hpp"
#include "model/kernel_name.hpp"
#include "model/vendor.hpp"

namespace perfband {
namespace {

// Code is padded to a multiple of this, so one more instruction can add as much.
constexpr double code_step = 128;

bool is_traded_by_tuning(const std::string& metric) {
  return metric == kernel_metric::warps || metric == kernel_metric::code;
}

// A baseline may have been edited, so any figure can be absent or absurd.
std::uint64_t count_in(const Metrics& figures, const char* metric) {
  const auto found = figures.find(metric);
  return found == figures.end() ? 0
                                : static_cast<std::uint64_t>(std::clamp(found->second, 0., 1e9));
}

bool has_declared_launch(const Metrics& figures) {
  return figures.count(kernel_metric::dynamic_shared) != 0;
}

double warps_at_launch(const std::string& name, const Metrics& kernel, const Metrics& launch) {
  const auto parts = split_case_name(name);
  if (!parts) return 0;
  const Block block{
      count_in(launch, kernel_metric::threads), count_in(kernel, kernel_metric::registers),
      count_in(kernel, kernel_metric::shared) + count_in(launch, kernel_metric::dynamic_shared),
      count_in(kernel, kernel_metric::scalar_registers), warp_threads_in(kernel)};
  const Architecture& code = parts->architecture;
  return static_cast<double>(code.vendor->warps_per_sm(code, block).value_or(0));
}

// A first declaration corrects what was assumed of both kernels. And no new declaration may hide
// what the kernel has lost at the old launch.
void account_for_launch(const std::string& name, const Metrics& before, const Metrics& now,
                        KernelMove& move) {
  const double at_old_launch = warps_at_launch(name, now, before);
  if (locate(move.before, at_old_launch, move.band) == Position::worse) {
    move.now = std::min(move.now, at_old_launch);
  } else if (!has_declared_launch(before)) {
    move.before = warps_at_launch(name, before, now);
  }
}

bool is_named_in_metrics(const Policy& policy, const char* metric) {
  const auto rule = policy.metrics.find(metric);
  return rule != policy.metrics.end() && rule->second.across_retuning;
}

bool is_width(std::string_view metric) {
  return metric == kernel_metric::load_bits || metric == kernel_metric::store_bits;
}

bool is_absent_width(const char* metric, const Metrics& figures) {
  return is_width(metric) && count_in(figures, metric) == 0;
}

bool is_occupancy(const KernelMove& move) { return move.metric == kernel_metric::warps; }

// Wider accesses, or a multiplication in place of a division, often cost a few registers.
bool is_occupancy_traded(const Policy& policy, const std::vector<KernelMove>& moves) {
  constexpr double least_kept = 0.75;
  const auto occupancy = std::find_if(moves.begin(), moves.end(), is_occupancy);
  return occupancy != moves.end() && occupancy->position == Position::worse &&
         occupancy->now >= least_kept * occupancy->before &&
         !is_named_in_metrics(policy, kernel_metric::warps) &&
         std::any_of(moves.begin(), moves.end(), [](const KernelMove& move) {
           // Up to 64 bits, a wider access may be no more than a wider type.
           return move.position == Position::better && instruction_direction(move.metric) &&
                  (!is_width(move.metric) || move.now > 64);
         });
}

}  // namespace

std::uint64_t warp_threads_in(const Metrics& figures) {
  return std::max(count_in(figures, kernel_metric::warp_threads), Block().warp_threads);
}

Kinship kinship_of(const std::string& before, const std::string& now) {
  if (before == now) return Kinship::same;
  const auto was = split_case_name(before);
  const auto is = split_case_name(now);
  if (!was || !is || was->architecture.processor != is->architecture.processor)
    return Kinship::retuned;
  if (without_hint(was->kernel) == without_hint(is->kernel)) return Kinship::same;
  // Other parameters, another file or a first template argument are no tuning.
  const auto head = [](const std::string& name) {
    return name.substr(0, name.find_first_of("<( "));
  };
  const auto is_template = [&](const std::string& name) { return name[head(name).size()] == '<'; };
  const bool is_tuned = head(was->kernel) != head(is->kernel) ||
                        (is_template(was->kernel) && is_template(is->kernel));
  return is_tuned ? Kinship::retuned : Kinship::same;
}

Policy with_kernel_defaults(Policy configured) {
  for (auto& [metric, rule] : configured.metrics) {
    if (is_size_within_tolerance(metric, rule)) {
      rule.floor = code_step;
    } else {
      rule.across_retuning = is_traded_by_tuning(metric);
    }
  }
  configured.metrics.insert({{kernel_metric::stack, {Better::lower, 0.0}},
                             {kernel_metric::spills, {Better::lower, 0.0}},
                             {kernel_metric::warps, {Better::higher, 0.0}}});
  for (const std::string& metric : configured.ungated) configured.metrics.erase(metric);
  return configured;
}

Policy fitted_to(const Metrics& figures, Policy policy) {
  if (figures.count(kernel_metric::warps) == 0 &&
      !is_named_in_metrics(policy, kernel_metric::warps))
    policy.metrics.erase(kernel_metric::warps);
  return policy;
}

bool is_size_within_tolerance(const std::string& metric, const MetricRule& rule) {
  return metric == kernel_metric::code && !rule.tolerance;
}

std::vector<std::string> noted_losses(const Policy& policy, const Metrics& before,
                                      const Metrics& now) {
  const std::pair<const char*, Band> unsure[] = {
      {kernel_metric::code, {policy.tolerance, code_step, Better::lower}},
      // A loop that is no longer unrolled shows in nothing else.
      {kernel_metric::code, {policy.tolerance, code_step, Better::higher}},
      {kernel_metric::fp64, {0, 0, Better::lower}},
      {kernel_metric::divisions, {0, 0, Better::lower}},
      {kernel_metric::load_bits, {0, 0, Better::higher}},
      {kernel_metric::store_bits, {0, 0, Better::higher}},
      {kernel_metric::readonly_loads, {0, 0, Better::higher}}};
  std::vector<std::string> losses;
  for (const auto& [metric, band] : unsure) {
    if (policy.metrics.count(metric) + policy.ungated.count(metric) == 0 &&
        before.count(metric) != 0 && now.count(metric) != 0 && !is_absent_width(metric, now) &&
        locate(before.at(metric), now.at(metric), band) == Position::worse)
      losses.emplace_back(metric);
  }
  return losses;
}

Metrics figures_to_keep(const Policy& policy, const Metrics& before, const Metrics& now) {
  Metrics kept = before;
  kept.insert(now.begin(), now.end());
  const auto renew = [&](const std::string& metric) {
    if (now.count(metric) != 0) kept[metric] = now.at(metric);
  };
  const std::vector<std::string> noted = noted_losses(policy, before, now);
  for (const std::string& metric : noted) renew(metric);
  // The figures of the loads, like those of the stores, mean something only together.
  for (const auto& [count, bits, widest] : access_metrics) {
    const bool fits =
        count_in(before, bits) == count_in(now, bits) && before.count(widest) == now.count(widest);
    if ((fits && noted.empty()) || count_in(now, bits) == 0) continue;
    for (const char* metric : {count, bits, widest, kernel_metric::scalar_loads}) renew(metric);
  }
  if (count_in(before, kernel_metric::loop_readonly_loads) == 0)
    renew(kernel_metric::loop_readonly_loads);
  return kept;
}

const MetricRule* kernel_rule(const Policy& policy, const std::string& metric, Kinship kinship) {
  const auto found = policy.metrics.find(metric);
  if (found == policy.metrics.end()) return nullptr;
  const bool is_traded = kinship == Kinship::retuned && is_traded_by_tuning(metric);
  return is_traded && !found->second.across_retuning ? nullptr : &found->second;
}

bool is_launched_otherwise(const Metrics& before, const Metrics& now) {
  const auto differs = [&](const char* metric) {
    return count_in(before, metric) != count_in(now, metric);
  };
  return (has_declared_launch(before) || has_declared_launch(now)) &&
         (differs(kernel_metric::threads) || differs(kernel_metric::dynamic_shared));
}

std::vector<KernelMove> gated_moves(const Policy& policy, const std::string& name,
                                    const Expectation& before, const Metrics& now,
                                    Kinship kinship) {
  std::vector<KernelMove> moves;
  for (const auto& [metric, value] : now) {
    const auto old = before.metrics.find(metric);
    if (old == before.metrics.end()) continue;
    KernelMove move{metric, old->second, value, {}};
    if (policy.ungated.count(metric) == 0)
      move.position = locate_instructions(metric, before.metrics, now);
    const MetricRule* rule = kernel_rule(policy, metric, kinship);
    if (rule != nullptr && move.position != Position::worse) {
      move.band = metric_band(policy, before, *rule);
      if (metric == kernel_metric::warps && is_launched_otherwise(before.metrics, now)) {
        account_for_launch(name, before.metrics, now, move);
      }
      move.position = locate(move.before, move.now, move.band);
    } else if (move.position != Position::inside) {
      move.band = {0, 0, instruction_direction(metric).value_or(Better::lower)};
    } else {
      continue;
    }
    moves.push_back(std::move(move));
  }
  if (is_occupancy_traded(policy, moves)) {
    moves.erase(std::find_if(moves.begin(), moves.end(), is_occupancy));
  }
  return moves;
}

bool is_past_limit(const Policy& policy, const std::string& metric, const Metrics& figures) {
  const auto limit = policy.limits.find(metric);
  const auto figure = figures.find(metric);
  return limit != policy.limits.end() && figure != figures.end() && figure->second > limit->second;
}

}  // namespace perfband
