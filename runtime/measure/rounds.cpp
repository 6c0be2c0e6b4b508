#include "measure/rounds.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "measure/coexistence.hpp"
#include "measure/layout_rounds.hpp"
#include "measure/sampling.hpp"
#include "model/samples.hpp"
#include "os/supervision.hpp"

namespace perfband {
namespace {

struct RoundPlan {
  std::vector<std::string> names;
  Order order = Order::any;
};

struct OpenCase {
  std::size_t index = 0;
  CaseBasis basis;
  CaseEvidence evidence{};
  MeasureAgain wish{};
  std::shared_ptr<const RoundPlan> last_as_built{};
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

// Measures the cases again and again, as the judge asks.
class Rounds {
 public:
  Rounds(Sampler& sampler, Sides& sides, const Situation& situation, const RoundHooks& hooks)
      : sampler_(sampler), layouts_(sampler, sides), situation_(situation), hooks_(hooks) {}

  std::vector<CaseJudgement> run(const NameFilter& chosen) {
    gpu_ = hooks_.watch_gpu();
    std::vector<Reading> readings = sampler_.first_round(chosen);
    judged_.resize(readings.size());
    for (const Reading& reading : readings) {
      const CaseBasis basis = basis_of(situation_, reading.candidate, judged_.size());
      open_.emplace(reading.candidate.name, OpenCase{all_.size(), basis});
      all_.push_back(reading.candidate.name);
    }
    add(std::move(readings), Order::after_earlier_cases);
    while (!open_.empty()) {
      hooks_.progress(round_++, open_.size(), all_.size());
      const auto is_as_built = [](const auto& entry) { return !entry.second.wish.in_next_layout; };
      if (std::any_of(open_.begin(), open_.end(), is_as_built)) {
        measure_as_built();
      } else if (layouts_.state() == OtherLayouts::possible) {
        layouts_.begin();
        open_.merge(decided_);
        ask_judge_again();
      } else {
        measure_in_next_layout();
      }
    }
    return std::move(judged_);
  }

 private:
  template <typename Filter>
  [[nodiscard]] std::vector<std::string> names_where(Filter is_wanted) const {
    std::vector<std::string> names;
    for (std::size_t index = 0; index < all_.size(); ++index) {
      if (is_wanted(index)) names.push_back(all_[index]);
    }
    return names;
  }

  void measure_as_built() {
    std::set<std::size_t> wanted;
    std::size_t unbroken = 0;  // How many of the first cases have to run, open or not.
    paused_ = 0;
    for (const auto& [name, item] : open_) {
      if (item.wish.in_next_layout) continue;
      wanted.insert(item.index);
      if (item.wish.order == Order::after_earlier_cases)
        unbroken = std::max(unbroken, item.index + 1);
      if (item.wish.was_spoiled) paused_ = std::min(sampling::pause_seconds, situation_.budget);
    }
    pause_for(paused_);
    gpu_ = hooks_.watch_gpu();
    const Order order = unbroken > 0 ? Order::after_earlier_cases : Order::any;
    const auto is_wanted = [&](std::size_t index) {
      return index < unbroken || wanted.count(index) != 0;
    };
    add(sampler_.next_round(names_where(is_wanted), order), order);
  }

  // A slowdown may need the cases that ran before it, so they run in the other layouts too.
  void measure_in_next_layout() {
    std::set<const RoundPlan*> rounds;
    std::size_t last = 0;
    for (const auto& [name, item] : open_) {
      rounds.insert(item.last_as_built.get());
      last = std::max(last, item.index);
    }
    std::set<std::string> wanted;
    Order order = Order::any;
    for (const RoundPlan* round : rounds) {
      wanted.insert(round->names.begin(), round->names.end());
      if (round->order != Order::any) order = round->order;
    }
    paused_ = 0;
    auto readings = layouts_.next_round(names_where([&](std::size_t index) {
                                          return index <= last && wanted.count(all_[index]) != 0;
                                        }),
                                        order);
    if (readings) return add(*std::move(readings), order);
    for (auto& [name, item] : open_) {
      const auto is_on_copy = [](const Reading& reading) { return reading.layout.has_value(); };
      item.evidence.erase(std::remove_if(item.evidence.begin(), item.evidence.end(), is_on_copy),
                          item.evidence.end());
    }
    ask_judge_again();
  }

  void ask_judge_again() {
    const auto is_open = [&](std::size_t index) { return open_.count(all_[index]) != 0; };
    for (const auto& name : names_where(is_open)) ask_judge(name);
  }

  void add(std::vector<Reading> readings, Order order) {
    if (gpu_) add_card_facts(*gpu_, readings);
    charge_waiting_time(readings);
    const auto round = std::make_shared<RoundPlan>(RoundPlan{{}, order});
    for (Reading& reading : readings) {
      const std::string& name = round->names.emplace_back(reading.candidate.name);
      const auto found = open_.find(name);
      if (found == open_.end() || found->second.wish.in_next_layout != reading.layout.has_value())
        continue;
      if (round_ > sampling::rounds_with_free_start_up) reading.seconds += reading.start_up_seconds;
      reading.seconds += paused_;
      summarise(reading.candidate);
      if (reading.partner) summarise(*reading.partner);
      if (!reading.layout) found->second.last_as_built = round;
      found->second.evidence.push_back(std::move(reading));
      ask_judge(name);
    }
  }

  void ask_judge(const std::string& name) {
    OpenCase& item = open_.at(name);
    item.basis.other_layouts = layouts_.state();
    auto answer = judge_case(situation_, item.basis, item.evidence);
    if (const auto* again = std::get_if<MeasureAgain>(&answer)) {
      item.wish = *again;
    } else {
      judged_[item.index] = std::get<CaseJudgement>(std::move(answer));
      auto decided = open_.extract(name);
      if (layouts_.state() == OtherLayouts::possible) decided_.insert(std::move(decided));
    }
  }

  Sampler& sampler_;
  LayoutRounds layouts_;
  const Situation& situation_;
  const RoundHooks& hooks_;
  std::optional<GpuWatch> gpu_;
  std::vector<std::string> all_;
  std::map<std::string, OpenCase> open_;
  std::map<std::string, OpenCase> decided_;  // As built. Rounds in other layouts open them again.
  std::vector<CaseJudgement> judged_;
  int round_ = 1;
  double paused_ = 0;
};

}  // namespace

std::vector<CaseJudgement> time_cases(Sides& sides, const NameFilter& chosen,
                                      const Situation& situation, const RoundHooks& hooks) {
  const auto take_rounds = [&](Sampler& sampler) {
    return Rounds(sampler, sides, situation, hooks).run(chosen);
  };
  try {
    const bool gains_from_turns =
        !sides.candidate().on_gpu() || sides.partner() || !sides.reference().empty();
    return take_rounds(gains_from_turns && all_take_turns(sides)
                           ? *minding_clashes(turn_sampler(sides), sides)
                           : *whole_process_sampler(sides));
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
