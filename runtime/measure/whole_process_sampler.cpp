#include <algorithm>
#include <map>
#include <set>

#include "base/statistics.hpp"
#include "measure/sampler.hpp"
#include "measure/sampling.hpp"
#include "model/relative.hpp"
#include "os/clock.hpp"

namespace perfband {
namespace {

using CasesByName = std::map<std::string, Case>;
using Selectors = std::map<std::string, std::string>;

class WholeProcessSampler : public Sampler {
 public:
  explicit WholeProcessSampler(Sides& sides) : sides_(sides) {}

  std::vector<Reading> first_round(const NameFilter& chosen) override {
    const double start = monotonic_seconds() - sides_.opening_seconds;
    const auto first_run = [](std::optional<Measurement>& opening, const Program& program) {
      return opening ? std::move(*opening) : program.run({}, sampling::block_size);
    };
    Measurement measurement = first_run(sides_.candidate_opening, sides_.candidate());
    sides_.context = measurement.context;
    for (const auto& note : measurement.notes) sides_.remarks.emplace_back(reason::Said{note});
    std::vector<std::string> all;
    for (const Case& item : measurement.cases) {
      selectors_[item.name] = item.selector;
      all.push_back(item.name);
    }
    references_ = References(sides_.reference(), all);
    for (const auto& name : all) {
      if (!references_.includes(name) && chosen(name)) names_.push_back(name);
    }
    learn_pace(monotonic_seconds() - start, measurement.cases.size(), 1);
    const CasesByName candidate = figures(std::move(measurement), sides_.candidate());
    CasesByName partner;
    sides_.with_partner([&](const Program& program) {
      partner = figures(first_run(sides_.partner_opening, program), program);
      for (const auto& [name, item] : partner) {
        sides_.partner_names.push_back(name);
        partners_selectors_[name] = item.selector;
      }
    });
    return readings_of(names_, candidate, partner, monotonic_seconds() - start);
  }

  std::vector<Reading> next_round(const std::vector<std::string>& names, Order order) override {
    partner_goes_first_ = !partner_goes_first_;
    std::vector<Reading> readings;
    auto next = names.begin();
    // The closer in time two sides run, the more of the machine's noise they share.
    while (next != names.end() && order == Order::any && wants_lone_cases()) {
      const double start = monotonic_seconds();
      read_group({*next++}, readings);
      lone_cases_are_quick_ = monotonic_seconds() - start < sampling::lone_case_seconds;
    }
    if (next != names.end()) read_group({next, names.end()}, readings);
    return readings;
  }

 private:
  [[nodiscard]] bool compares_sides() const {
    return sides_.partner() || !sides_.reference().empty();
  }

  [[nodiscard]] bool wants_lone_cases() const {
    const Program& program = sides_.candidate();
    return compares_sides() && program.is_steerable() && !program.on_gpu() && lone_cases_are_quick_;
  }

  void learn_pace(double seconds, std::size_t cases, int blocks) {
    const double a_block = seconds / static_cast<double>(std::max<std::size_t>(cases, 1)) / blocks;
    blocks_ = static_cast<int>(
        std::clamp(sampling::seconds_a_case / a_block, 1.0, double{sampling::most_blocks}));
  }

  // Gives each case the figure that stands for this process.
  static CasesByName figures(Measurement measurement, const Program& program) {
    CasesByName cases;
    for (Case& item : measurement.cases) {
      if (program.is_steerable() && !program.on_gpu() && !item.samples.empty()) {
        item.median = quietest_block(item.samples, sampling::block_size);
      }
      const std::string name = item.name;
      if (!cases.emplace(name, std::move(item)).second) {
        throw RunFailure("two cases are named '{}'; rename one of them", name);
      }
    }
    return cases;
  }

  [[nodiscard]] std::optional<Case> case_in(const CasesByName& cases,
                                            const std::string& name) const {
    const auto found = cases.find(name);
    if (found == cases.end()) return std::nullopt;
    if (references_.empty()) return found->second;
    const auto reference = cases.find(references_.of(name));
    return references_.divide(found->second,
                              reference == cases.end() ? nullptr : &reference->second);
  }

  [[nodiscard]] std::vector<Reading> readings_of(const std::vector<std::string>& names,
                                                 const CasesByName& candidate,
                                                 const CasesByName& partner, double seconds) const {
    std::vector<Reading> readings;
    readings.reserve(names.size());
    double start_up = 0;
    for (const CasesByName* side : {&candidate, &partner}) {
      for (const auto& entry : *side) start_up += entry.second.start_up_seconds.value_or(0);
    }
    const auto count = static_cast<double>(names.size());
    for (const auto& name : names) {
      readings.push_back({case_in(candidate, name)
                              .value_or(failed_case(name,
                                                    "a rerun did not report it; give the "
                                                    "case the same name in every run")),
                          case_in(partner, name), std::nullopt,
                          std::max(0.0, seconds - start_up) / count});
      readings.back().start_up_seconds = start_up / count;
    }
    mark_order(
        names_, [&](const std::string& name) { return candidate.count(name) != 0; }, readings);
    return readings;
  }

  [[nodiscard]] std::vector<std::string> selectors_of(const std::vector<std::string>& names,
                                                      const Selectors& known) const {
    std::set<std::string> chosen;
    for (const auto& name : names) {
      if (known.count(name) == 0) continue;
      chosen.insert(known.at(name));
      if (sides_.reference().empty()) continue;
      const auto reference = known.find(references_.of(name));
      if (reference != known.end()) chosen.insert(reference->second);
    }
    return {chosen.begin(), chosen.end()};
  }

  void read_group(const std::vector<std::string>& names, std::vector<Reading>& readings) {
    const double start = monotonic_seconds();
    const int blocks = blocks_;
    CasesByName partner;
    const auto run_partner = [&](const Program& program) {
      const auto selectors = selectors_of(names, partners_selectors_);
      if (selectors.empty()) return;
      partner = figures(program.run(selectors, blocks * sampling::block_size), program);
    };
    if (partner_goes_first_) sides_.with_partner(run_partner);
    const double candidate_start = monotonic_seconds();
    const Program& program = sides_.candidate();
    const CasesByName candidate = figures(
        program.run(selectors_of(names, selectors_), blocks * sampling::block_size), program);
    learn_pace(monotonic_seconds() - candidate_start, candidate.size(), blocks);
    if (!partner_goes_first_) sides_.with_partner(run_partner);
    for (Reading& reading : readings_of(names, candidate, partner, monotonic_seconds() - start)) {
      readings.push_back(std::move(reading));
    }
  }

  Sides& sides_;
  References references_;
  std::vector<std::string> names_;
  Selectors selectors_;
  Selectors partners_selectors_;
  int blocks_ = 1;
  bool partner_goes_first_ = false;
  bool lone_cases_are_quick_ = true;
};

}  // namespace

std::unique_ptr<Sampler> whole_process_sampler(Sides& sides) {
  return std::make_unique<WholeProcessSampler>(sides);
}

}  // namespace perfband
