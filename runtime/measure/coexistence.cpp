#include "measure/coexistence.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "measure/sampling.hpp"
#include "os/clock.hpp"
#include "os/supervision.hpp"

namespace perfband {
namespace {

using Round = std::function<std::vector<Reading>()>;

// How a round with both sides alive went.
struct Attempt {
  std::vector<Reading> readings;
  std::exception_ptr failure;
  bool stalled = false;
  bool lost_a_side = false;
  std::set<std::string> failed_cases;

  [[nodiscard]] bool is_sound() const { return !lost_a_side && failed_cases.empty(); }
};

class ClashMinder : public Sampler {
 public:
  ClashMinder(std::unique_ptr<Sampler> turns, Sides& sides)
      : turns_(std::move(turns)), sides_(sides) {
    sides_.patience = sampling::first_patience_seconds;
  }

  std::vector<Reading> first_round(const NameFilter& chosen) override {
    return minded([&] { return turns_->first_round(chosen); });
  }

  std::vector<Reading> next_round(const std::vector<std::string>& names, Order order) override {
    return minded([&] { return turns_->next_round(names, order); });
  }

 private:
  Attempt attempt(const Round& round) {
    Attempt tried;
    try {
      tried.readings = round();
    } catch (const NoAnswer&) {
      tried.stalled = true;
    } catch (const RunFailure&) {
      if (sides_.candidate().is_overdue()) throw;
      tried.failure = std::current_exception();
    }
    tried.lost_a_side = tried.stalled || tried.failure || !sides_.partner();
    if (tried.lost_a_side) kill_leftover_processes(0);
    for (const Reading& reading : tried.readings) {
      const Status own = reading.candidate.status;
      const Status other = reading.partner ? reading.partner->status : own;
      if (own != other || own == Status::error) tried.failed_cases.insert(reading.candidate.name);
    }
    return tried;
  }

  // Whether running one side after the other does away with some of what went wrong.
  bool does_better_apart(const Attempt& together) {
    std::set<std::string> cured = together.failed_cases;
    const auto run = [&](const Program& program) {
      for (const Case& item : program.run({}, 1).cases) {
        if (item.status != Status::ok) cured.erase(item.name);
      }
    };
    try {
      run(sides_.candidate());
      sides_.with_partner(run);
    } catch (const RunFailure&) {
      if (sides_.candidate().is_overdue()) throw;
      kill_leftover_processes(0);
      return false;
    }
    if (!sides_.partner()) kill_leftover_processes(0);
    return sides_.partner() && (together.lost_a_side || !cured.empty());
  }

  std::vector<Reading> minded(const Round& round) {
    if (!sides_.partner() || fails_apart_too_) return round();
    const Sides before = sides_;
    Attempt first = attempt(round);
    if (first.is_sound()) return std::move(first.readings);

    const Sides after = std::exchange(sides_, before);
    const double start = monotonic_seconds();
    fails_apart_too_ = !does_better_apart(first);
    // A turn does little more than those runs did, so only a side that is blocked takes longer.
    const double patience =
        fails_apart_too_ ? HUGE_VAL : before.patience + 3 * (monotonic_seconds() - start);
    const auto go_back_to = [&](const Sides& state) {
      sides_ = state;
      sides_.patience = patience;
    };
    go_back_to(before);
    if (!fails_apart_too_) {
      Attempt second = attempt(round);
      if (!second.is_sound()) {
        go_back_to(before);
        throw FailedTogether();
      }
      if (first.stalled) return std::move(second.readings);
    } else if (first.stalled) {
      return round();
    }
    go_back_to(after);
    if (first.failure) std::rethrow_exception(first.failure);
    return std::move(first.readings);
  }

  std::unique_ptr<Sampler> turns_;
  Sides& sides_;
  bool fails_apart_too_ = false;
};

}  // namespace

std::unique_ptr<Sampler> minding_clashes(std::unique_ptr<Sampler> turns, Sides& sides) {
  return std::make_unique<ClashMinder>(std::move(turns), sides);
}

}  // namespace perfband
