#include "report/test_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/reason.hpp"
#include "report/figures.hpp"
#include "report/terminal.hpp"

namespace perfband {
namespace {

std::string basis_in_words(const TestResult& result) {
  const char* partner = result.paired ? "the base build" : nullptr;
  bool has_baseline = false;
  std::size_t alone = 0;
  for (const CaseResult& item : result.cases) {
    if (item.pairing == Pairing::reference) partner = "the kept reference";
    if (item.checks.empty() || !item.checks[0].baseline) continue;
    has_baseline = true;
    if (item.pairing == Pairing::unpaired) ++alone;
  }
  if (partner == nullptr) return has_baseline ? "against the baseline" : "";
  return fmt::format("paired with {}{}", partner,
                     alone == 0 ? "" : ", except for " + count_of(alone, "case"));
}

std::string headline(const TestResult& result) {
  std::string line = fmt::format("{}: {}", name_of(result.verdict), result.test);
  if (!result.profile.empty()) line += " on " + result.profile;
  std::vector<std::string> remarks;
  if (!result.cases.empty()) remarks.push_back(tally(result.cases));
  if (const auto basis = basis_in_words(result); !basis.empty()) remarks.push_back(basis);
  if (partner_failed(result)) remarks.emplace_back("its partner failed every case");
  if (result.partial) remarks.emplace_back("partial run");
  if (!fails(result) && fails(result.verdict, false))
    remarks.emplace_back("advisory, so it passes");
  return line + (remarks.empty() ? "" : " (" + join(remarks, "; ") + ")") + "\n";
}

std::string xml_attribute(const std::string& text) {
  std::string result = replace_all(printable(text), "&", "&amp;");
  return replace_all(replace_all(replace_all(result, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

std::string check_name_in(const std::string& name, const Check& check) {
  return check.metric.empty() ? name : name + " " + check.metric;
}

bool has_puzzling_times(const CaseResult& item) {
  return !has_code(item.notes, reason::Allowance::code) &&
         !has_code(item.notes, reason::AcceptedAllowance::code) &&
         !std::all_of(item.checks.begin(), item.checks.end(), figures_give_change);
}

void add_case_rows(const CaseResult& item, std::vector<TableRow>& rows) {
  const std::size_t first_row = rows.size();
  const std::string suffix = item.pairing == Pairing::unpaired ? " (unpaired)" : "";
  // A kernel's many exact figures would bury the one that moved.
  const bool hides_unchanged = !item.checks.empty() && !item.checks[0].metric.empty();
  for (const Check& check : item.checks) {
    if (hides_unchanged && check.verdict == Verdict::pass && check.baseline == check.measured) {
      continue;
    }
    const CheckFigures figures = figures_of(check, item.pairing);
    rows.push_back({std::string(name_of(check.verdict)),
                    check_name_in(shown_name(item), check) + suffix, figures.baseline,
                    figures.partner, figures.measured, figures.change, figures.band,
                    figures.interval});
  }
  if (rows.size() == first_row) {
    rows.push_back({std::string(name_of(item.verdict)), shown_name(item) + suffix});
  }
}

}  // namespace

std::string case_table(const std::vector<CaseResult>& cases) {
  if (cases.empty()) return "";
  std::vector<const CaseResult*> order;
  order.reserve(cases.size());
  for (const CaseResult& item : cases) order.push_back(&item);
  std::stable_sort(order.begin(), order.end(),
                   [](auto* left, auto* right) { return left->verdict > right->verdict; });
  const bool paired = std::any_of(cases.begin(), cases.end(), [](const CaseResult& item) {
    return item.pairing == Pairing::paired;
  });
  std::vector<TableRow> rows{{"verdict", "case", "baseline", paired ? "base" : "reference",
                              "measured", "change", "band", "interval"}};
  std::string notes;
  if (std::any_of(cases.begin(), cases.end(), has_puzzling_times)) {
    notes = fmt::format(
        "  Each time is a median over the whole run. The change compares the sides moment by "
        "moment{}.\n",
        paired ? "" : ", and counts from the baseline");
  }
  for (const CaseResult* item : order) {
    add_case_rows(*item, rows);
    for (const auto& note : texts_of(item->notes))
      notes += printable_lines(item->name + ": " + note, "  ");
  }
  std::string alignment = "llrrrrll";
  for (TableRow& row : rows) row.resize(alignment.size());
  // The interval, the partner and the baseline are shown only where a case has one.
  for (const std::ptrdiff_t at : {7, 3, 2}) {
    if (std::any_of(rows.begin() + 1, rows.end(),
                    [&](auto& row) { return !row.begin()[at].empty(); }))
      continue;
    for (TableRow& row : rows) row.erase(row.begin() + at);
    alignment.erase(alignment.begin() + at);
  }
  return aligned_table(rows, alignment) + (notes.empty() ? "" : "\n" + notes);
}

std::string advice_text(NextStep step, const TestResult& result, const StepCommand& command_for) {
  if (step == NextStep::run_again || step == NextStep::steady_it)
    return fmt::format("{}.\n", advice_on(step));
  const std::string command = command_for(step, result);
  if (command.empty()) return "";
  // A kernel that has only grown need not be slower.
  const bool has_grown = step == NextStep::record_slowdown && result.kind == TestKind::kernels;
  return fmt::format("{}{}:\n  {}\n",
                     has_grown ? "If this is intended, record it" : advice_on(step),
                     records(step) ? " and commit the baseline" : "", printable(command));
}

std::string test_output(const TestResult& result, const StepCommand& command_for) {
  std::string advice;
  for (const NextStep step : next_steps(result)) advice += advice_text(step, result, command_for);
  std::string notes;
  for (const auto& [what, before, after] : result.loosenings) {
    const std::string change = before.empty() ? "" : fmt::format(", from {} to {}", before, after);
    notes += printable_lines(fmt::format("loosens the gate: {}{}", what, change), "  ");
  }
  for (const auto& note : texts_of(result.notes)) notes += printable_lines("note: " + note, "  ");
  std::string text = headline(result) + printable_lines(result.message, "  ");
  for (const auto& part : {case_table(result.cases), notes, advice}) {
    if (!part.empty()) text += "\n" + part;
  }
  return text;
}

std::string cdash_measurements(const TestResult& result) {
  std::string text;
  for (const CaseResult& item : result.cases) {
    for (const Check& check : item.checks) {
      if (!check.measured) continue;
      const std::string unit = check.unit.empty() ? "" : " (" + check.unit + ")";
      text += fmt::format(
          "<CTestMeasurement type=\"numeric/double\" name=\"{}\">{:.6g}</CTestMeasurement>",
          xml_attribute(check_name_in(item.name, check) + unit), *check.measured);
    }
  }
  return text.empty() ? "" : "\n" + text + "\n";
}

}  // namespace perfband
