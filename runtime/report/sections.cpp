#include "report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <set>
#include <tuple>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "model/reason.hpp"
#include "report/advice.hpp"
#include "report/figures.hpp"

namespace perfband {
namespace {

using Topic = Section::Topic;

constexpr const char* loosening_title = "Loosens the gate";

bool is_changed_kernel(const CaseResult& item) {
  return has_code(item.notes, reason::KernelChanged::code);
}

// A case shows the figures that left their band, or else the first.
void add_rows_of_case(const TestResult& result, const CaseResult& item,
                      std::vector<CaseRow>& rows) {
  const std::size_t first = rows.size();
  const bool is_unjudged = item.verdict == Verdict::new_case || item.verdict == Verdict::missing;
  for (const Check& check : item.checks) {
    // Spills often come with more occupancy, which is no gain. The notes still give it.
    const bool is_side_effect = result.kind == TestKind::kernels &&
                                item.verdict == Verdict::regressed &&
                                check.verdict == Verdict::improved;
    if (check.verdict == Verdict::pass || is_side_effect || (is_unjudged && rows.size() > first))
      continue;
    rows.push_back({&result, &item, &check, rows.size() == first});
  }
  if (rows.size() > first) return;
  const bool shows_check =
      !item.checks.empty() && item.verdict == Verdict::pass && !is_changed_kernel(item);
  rows.push_back({&result, &item, shows_check ? item.checks.data() : nullptr, true});
}

std::string remarks_on(const CaseRow& row) {
  if (!row.is_first) return "";
  std::vector<std::string> remarks = texts_of(row.item->notes);
  if (row.item->pairing == Pairing::paired) remarks.emplace_back("against the base build");
  if (row.item->pairing == Pairing::reference) remarks.emplace_back("against the kept reference");
  if (row.item->pairing == Pairing::unpaired) remarks.emplace_back("unpaired");
  if (row.result->advisory && fails(row.item->verdict, false) && !fails(row.item->verdict, true)) {
    remarks.emplace_back("advisory");
  }
  return join(remarks, "; ");
}

constexpr std::ptrdiff_t partner_column = 5;

TableRow cells_of_case(const CaseRow& row, bool has_partner) {
  const CheckFigures figures =
      row.check != nullptr ? figures_of(*row.check, row.item->pairing) : CheckFigures();
  TableRow cells{std::string(name_of(row.verdict())),
                 row.result->test,
                 figure_name(row),
                 row.result->profile,
                 figures.baseline,
                 figures.measured,
                 figures.change,
                 figures.band,
                 remarks_on(row)};
  if (has_partner) cells.insert(cells.begin() + partner_column, figures.partner);
  return cells;
}

double largest_change(const CaseResult& item) {
  double largest = 0;
  for (const Check& check : item.checks) {
    if (check.verdict != item.verdict || check.baseline == check.judged()) continue;
    largest = std::max(largest, std::abs(change_of(check).value_or(HUGE_VAL)));
  }
  return largest;
}

// By verdict, and then by the size of the change. A case's rows stay together, below its notes.
std::vector<CaseRow> gravest_first(const std::vector<CaseRow>& rows) {
  std::vector<std::tuple<int, double, const CaseRow*>> order;
  order.reserve(rows.size());
  for (const CaseRow& row : rows) {
    order.emplace_back(-static_cast<int>(row.item->verdict), -largest_change(*row.item), &row);
  }
  std::sort(order.begin(), order.end());
  std::vector<CaseRow> sorted;
  sorted.reserve(rows.size());
  for (const auto& entry : order) sorted.push_back(*std::get<const CaseRow*>(entry));
  return sorted;
}

Section case_section(Topic topic, std::string title, const std::vector<CaseRow>& cases) {
  const auto rows = std::make_shared<std::vector<CaseRow>>(gravest_first(cases));
  const bool has_partner = std::any_of(cases.begin(), cases.end(), [](const CaseRow& row) {
    return row.check != nullptr && row.check->partner;
  });
  Section section{topic,
                  std::move(title),
                  {{"verdict", Style::word},
                   {"test", Style::name},
                   {"case", Style::name},
                   {"profile", Style::name},
                   {"baseline", Style::figure},
                   {"measured", Style::figure},
                   {"change", Style::figure},
                   {"band", Style::word},
                   {"notes", Style::prose}},
                  rows->size(),
                  [=](std::size_t index) { return cells_of_case((*rows)[index], has_partner); },
                  [rows](std::size_t index) { return (*rows)[index]; }};
  if (has_partner) {
    section.columns.insert(section.columns.begin() + partner_column, {"partner", Style::figure});
  }
  return section;
}

Section findings_section(const std::vector<Finding>& findings) {
  return {Topic::findings,
          "Not measured",
          {{"problem", Style::word},
           {"test", Style::name},
           {"profile", Style::name},
           {"cause", Style::prose}},
          findings.size(),
          [&findings](std::size_t index) -> TableRow {
            const Finding& item = findings[index];
            return {std::string(name_of(item.kind)), item.test, item.profile, item.message};
          }};
}

Section tests_section(const std::vector<TestResult>& results) {
  return {Topic::tests,
          "Tests",
          {{"verdict", Style::word},
           {"test", Style::name},
           {"profile", Style::name},
           {"cases", Style::word},
           {"notes", Style::prose}},
          results.size(),
          [&results](std::size_t index) -> TableRow {
            const TestResult& result = results[index];
            return {std::string(name_of(result.verdict)), result.test, result.profile,
                    tally(result.cases), join(texts_of(result.notes), "; ")};
          }};
}

Section changes_section(const std::vector<BaselineChange>& all, Effect effect, std::string title) {
  const auto changes = std::make_shared<std::vector<BaselineChange>>();
  std::copy_if(all.begin(), all.end(), std::back_inserter(*changes),
               [&](const BaselineChange& item) { return item.effect == effect; });
  return {effect == Effect::loosens ? Topic::loosening : Topic::changes,
          std::move(title),
          {{"what", Style::prose},
           {"test", Style::name},
           {"case", Style::name},
           {"profile", Style::name},
           {"before", Style::figure},
           {"after", Style::figure},
           {"change", Style::figure}},
          changes->size(),
          [changes](std::size_t index) -> TableRow {
            const BaselineChange& item = (*changes)[index];
            return {item.what,
                    item.test,
                    item.case_name,
                    item.profile,
                    item.before,
                    item.after,
                    item.change ? format_change(*item.change) : ""};
          }};
}

std::string advice_on_cases(const std::vector<CaseRow>& rows) {
  std::set<const TestResult*> results;
  for (const CaseRow& row : rows) results.insert(row.result);
  std::set<NextStep> steps;
  for (const TestResult* result : results) steps.merge(next_steps(*result));
  std::vector<std::string> advice;
  const auto add = [&](NextStep step, const char* end) {
    if (steps.count(step) != 0) advice.push_back(fmt::format("{}{}.", advice_on(step), end));
  };
  if (steps.count(NextStep::record_slowdown) + steps.count(NextStep::record_cases) +
          steps.count(NextStep::record_profile) >
      0) {
    advice.emplace_back(
        "If this is intended, record it and commit the baselines: build `update-baselines` on "
        "that machine, or run `perfband accept` on these results.");
  } else {
    add(NextStep::record_gain, "");
  }
  add(NextStep::accept, ": apply the CI run's patch, or run `perfband accept` on these results");
  add(NextStep::pair, ": run `perfband against`");
  add(NextStep::look_at_shared, " by updating with `PERFBAND_FORCE=1`");
  add(NextStep::run_again, "");
  add(NextStep::steady_it, "");
  add(NextStep::record_compiler, ": build `update-baselines`");
  return join(advice, " ");
}

std::vector<Section> with_rows_in_order(std::vector<Section> sections) {
  const auto is_empty = [](const Section& section) { return section.size == 0; };
  sections.erase(std::remove_if(sections.begin(), sections.end(), is_empty), sections.end());
  std::stable_sort(sections.begin(), sections.end(),
                   [](auto& a, auto& b) { return a.topic < b.topic; });
  return sections;
}

}  // namespace

std::vector<Section> sections_of(const BaselineDiff& diff) {
  return with_rows_in_order(
      {changes_section(diff.changes, Effect::loosens, loosening_title),
       changes_section(diff.changes, Effect::renames, "Renamed baselines"),
       changes_section(diff.changes, Effect::tightens, "Tightens the gate"),
       changes_section(diff.changes, Effect::adds, "New baselines"),
       changes_section(diff.changes, Effect::neutral, "Other baseline changes")});
}

std::vector<Section> sections_of(const Review& review) {
  std::vector<CaseRow> failing;
  std::vector<CaseRow> warning;
  std::vector<CaseRow> improved;
  std::vector<CaseRow> skipped;
  std::vector<CaseRow> passing;
  std::vector<CaseRow> changed;
  std::vector<CaseRow>& drifted = machine_has_drifted(review.results) ? passing : warning;
  for (const TestResult& result : review.results) {
    for (const CaseResult& item : result.cases) {
      // A skipped test still shows its figures, but none of them was judged.
      const bool is_skipped =
          item.verdict == Verdict::skipped || result.verdict == Verdict::skipped;
      auto& passed = is_changed_kernel(item) ? changed : passing;
      add_rows_of_case(result, item,
                       is_skipped                             ? skipped
                       : fails(item.verdict, result.advisory) ? failing
                       : item.verdict == Verdict::pass        ? passed
                       : item.verdict == Verdict::improved    ? improved
                       : item.verdict == Verdict::drifted     ? drifted
                                                              : warning);
    }
  }
  const std::string advice = advice_on_cases(failing);
  std::vector<Section> sections{case_section(Topic::failures, "Failures", failing)};
  sections[0].advice = advice;
  sections.push_back(findings_section(review.findings));
  sections.push_back(case_section(Topic::warnings, "Warnings", warning));
  sections.push_back(changes_section(loosening_of(review), Effect::loosens, loosening_title));
  if (review.diff) {
    for (Section& section : sections_of(*review.diff)) {
      if (section.topic != Topic::loosening) sections.push_back(std::move(section));
    }
  }
  sections.push_back(case_section(Topic::changes, "Improved", improved));
  // A failing test's advice stands above.
  improved.erase(std::remove_if(improved.begin(), improved.end(),
                                [](const CaseRow& row) { return fails(*row.result); }),
                 improved.end());
  sections.back().advice = advice_on_cases(improved);
  sections.push_back(case_section(Topic::changes, "Changed kernels that pass", changed));
  sections.push_back(case_section(Topic::tests, "Skipped cases", skipped));
  sections.push_back(tests_section(review.results));
  sections.push_back(case_section(Topic::passes, "Passing cases", passing));
  return with_rows_in_order(std::move(sections));
}

Section section_of_test(const TestResult& result) {
  std::vector<CaseRow> rows;
  for (const CaseResult& item : result.cases) add_rows_of_case(result, item, rows);
  return case_section(Topic::passes, result.test, rows);
}

std::string figure_name(const CaseRow& row) {
  const bool is_metric = row.check != nullptr && !row.check->metric.empty();
  return shown_name(*row.item) + (is_metric ? " " + row.check->metric : "");
}

}  // namespace perfband
