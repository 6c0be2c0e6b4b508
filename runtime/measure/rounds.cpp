#include "measure/rounds.hpp"

#include <algorithm>
#include <map>

#include "measure/coexistence.hpp"
#include "measure/sampling.hpp"
#include "model/samples.hpp"
#include "os/supervision.hpp"

namespace perfband {
namespace {

struct OpenCase {
  std::size_t index = 0;
  CaseBasis basis;
  CaseEvidence evidence{};
};

// A case on its own waits for a quiet moment, and other cases' turns are part of that wait. The
// limit keeps enough rounds for each case of a large suite.
void charge_waiting_time(std::vector<Reading>& readings) {
  double round_seconds = 0;
  for (const Reading& reading : readings) round_seconds += reading.seconds;
  for (Reading& reading : readings) {
    reading.waited_seconds =
        std::min(round_seconds, sampling::cases_sharing_a_budget * reading.seconds);
    if (!reading.partner && !reading.candidate.is_ratio) reading.seconds = reading.waited_seconds;
  }
}

void add_card_facts(const GpuWatch& gpu, std::vector<Reading>& readings) {
  const unsigned busy = gpu.busy_neighbours();
  for (Reading& reading : readings) {
    reading.card_before = gpu.state_before();
    if (!gpu.throttling().empty()) reading.candidate.disturbance = gpu.throttling();
    // Nothing is known of a process that came during the round, except that it counts as one more.
    const auto seen = std::max(reading.candidate.card.processes,
                               reading.partner ? reading.partner->card.processes : std::nullopt);
    const double came =
        seen.value_or(0) - static_cast<double>(gpu.neighbours() + reading.own_processes);
    reading.busy_neighbours = busy + static_cast<unsigned>(std::clamp(came, 0.0, 1e6));
  }
}

// A thousand rounds' samples would not fit in memory.
void summarise(Case& measured) {
  add_sample_statistics(measured);
  measured.samples = {};
}

std::vector<CaseJudgement> judge_in_rounds(Sampler& sampler, const NameFilter& chosen,
                                           const Situation& situation, const RoundHooks& hooks) {
  std::optional<GpuWatch> gpu = hooks.watch_gpu();
  std::vector<Reading> readings = sampler.first_round(chosen);
  std::vector<CaseJudgement> judged(readings.size());
  std::vector<std::string> all;
  std::map<std::string, OpenCase> open;
  for (const Reading& reading : readings) {
    const Case& first = reading.candidate;
    open.emplace(first.name, OpenCase{all.size(), basis_of(situation, first, judged.size())});
    all.push_back(first.name);
  }
  double paused = 0;
  for (int round = 1;; ++round) {
    std::size_t unbroken = 0;  // How many of the first cases have to run, open or not.
    bool spoiled = false;
    if (gpu) add_card_facts(*gpu, readings);
    charge_waiting_time(readings);
    for (Reading& reading : readings) {
      const auto found = open.find(reading.candidate.name);
      if (found == open.end()) continue;
      auto& [index, basis, evidence] = found->second;
      if (round > sampling::rounds_with_free_start_up) reading.seconds += reading.start_up_seconds;
      reading.seconds += paused;
      summarise(reading.candidate);
      if (reading.partner) summarise(*reading.partner);
      evidence.push_back(std::move(reading));
      auto answer = judge_case(situation, basis, evidence);
      if (const auto* again = std::get_if<MeasureAgain>(&answer)) {
        spoiled = spoiled || again->was_spoiled;
        if (again->order == Order::after_earlier_cases) unbroken = index + 1;
      } else {
        judged[index] = std::get<CaseJudgement>(std::move(answer));
        open.erase(found);
      }
    }
    if (open.empty()) return judged;
    hooks.progress(round, open.size(), all.size());
    paused = spoiled ? std::min(sampling::pause_seconds, situation.budget) : 0;
    pause_for(paused);
    gpu = hooks.watch_gpu();
    std::vector<std::string> names;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (index < unbroken || open.count(all[index]) != 0) names.push_back(all[index]);
    }
    readings = sampler.next_round(names, unbroken > 0 ? Order::after_earlier_cases : Order::any);
  }
}

}  // namespace

std::vector<CaseJudgement> time_cases(Sides& sides, const NameFilter& chosen,
                                      const Situation& situation, const RoundHooks& hooks) {
  const auto take_rounds = [&](Sampler& sampler) {
    return judge_in_rounds(sampler, chosen, situation, hooks);
  };
  try {
    const bool gains_from_turns =
        !sides.candidate().on_gpu() || sides.partner() || !sides.reference().empty();
    return take_rounds(gains_from_turns && all_take_turns(sides)
                           ? *minding_clashes(turn_sampler(sides), sides) : *whole_process_sampler(sides));
  } catch (const FailedTogether&) {
    kill_leftover_processes(0);
    sides.partner_names.clear();
  }
  auto cases = take_rounds(*whole_process_sampler(sides));
  const auto failed_alone = [](const CaseJudgement& item) {
    return item.result.verdict == Verdict::error || item.result.pairing == Pairing::unpaired;
  };
  if (std::none_of(cases.begin(), cases.end(), failed_alone)) {
    sides.remarks.emplace_back(reason::OneAtATime{});
  }
  return cases;
}

}  // namespace perfband
