#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/reason.hpp"

namespace perfband {

/// Whether a case ran after all the cases that come before it in its program.
enum class Order { after_earlier_cases, any };

constexpr std::size_t layout_count = 4;

/// Fresh copies of both sides' files. Where the code is not shifted, only its pages differ.
struct Layout {
  std::size_t index = 0;
  bool is_shifted = false;
};

/// One case in one round: a fresh process, or a fresh pair of them.
struct Reading {
  Case candidate;
  std::optional<Case> partner{};  ///< From the base build, the kept reference or the old file.
  std::optional<double> ratio{};  ///< Candidate over partner, where turns give it more exactly.
  double seconds = 0;             ///< Charged to the case's budget.
  Order order = Order::after_earlier_cases;
  std::optional<CardState> card_before{};  ///< For a GPU case.
  unsigned busy_neighbours = 0;            ///< Other processes that may have had work on its GPU.
  double start_up_seconds =
      0;                       ///< Its share of starting GPU processes, which `seconds` leaves out.
  double waited_seconds = 0;   ///< For a quiet moment, of which other cases' turns are part.
  unsigned own_processes = 1;  ///< How many of the runner's were alive at once.
  std::optional<Layout> layout{};  ///< Unless the programs ran as they were built.
};

/// A case's readings, oldest first. There is at least one.
using CaseEvidence = std::vector<Reading>;

/// A case's figures as a baseline would hold them, unrounded.
Expectation expectation_of(const Case& measured);

/// The median or ratio for an empty `metric`.
std::optional<double> figure_in(const std::optional<Expectation>& holder,
                                const std::string& metric);

/// `own` over `entry`, for the figures that are more than noise apart, and back again.
Standing standing_of(const Expectation& entry, const Expectation& own);
Expectation at_standing(Expectation entry, const Standing& standing);

/// Whether the two hold the same figures, measured in the same way.
bool same_figures(const Expectation& left, const Expectation& right);

/// Why a case gives no figure that `policy` can gate.
std::optional<reason::Flaw> flaw_of(const Case& measured, const Policy& policy);

/// Why two figures cannot be compared.
std::optional<reason::Flaw> mismatch_of(const Expectation& before, const Expectation& now,
                                        const Policy& policy);

}  // namespace perfband
