#include "report/test_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/figures.hpp"
#include "report/terminal.hpp"

namespace perfband {
namespace {

const char* basis_in_words(const TestResult& result) {
  if (result.paired) return "paired with the base build";
  const char* words = nullptr;
  for (const CaseResult& item : result.cases) {
    if (item.pairing == Pairing::reference) return "paired with the kept reference";
    if (!item.checks.empty() && item.checks[0].baseline) words = "against the baseline";
  }
  return words;
}

std::string headline(const TestResult& result) {
  std::string line = fmt::format("{}: {}", name_of(result.verdict), result.test);
  if (!result.profile.empty()) line += " on " + result.profile;
  std::vector<std::string> remarks;
  if (!result.cases.empty()) remarks.push_back(tally(result.cases));
  if (const char* basis = basis_in_words(result)) remarks.emplace_back(basis);
  if (partner_failed(result)) remarks.emplace_back("its partner failed every case");
  if (result.partial) remarks.emplace_back("partial run");
  if (!fails(result) && fails(result.verdict, false))
    remarks.emplace_back("advisory, so it passes");
  return line + (remarks.empty() ? "" : " (" + join(remarks, "; ") + ")") + "\n";
}

std::string advice(const TestResult& result, const StepCommand& command_for) {
  std::string text;
  for (const NextStep step : next_steps(result)) {
    if (step == NextStep::run_again || step == NextStep::steady_it) {
      text += fmt::format("{}.\n", advice_on(step));
      continue;
    }
    const std::string command = command_for(step);
    if (command.empty()) continue;
    // A kernel that has only grown need not be slower.
    const bool has_grown = step == NextStep::record_slowdown && result.kind == TestKind::kernels;
    const bool records = step == NextStep::look_at_shared || step >= NextStep::record_compiler;
    text +=
        fmt::format("{}{}:\n  {}\n", has_grown ? "If this is intended, record it" : advice_on(step),
                    records ? " and commit the baseline" : "", printable(command));
  }
  return text;
}

std::string xml_attribute(const std::string& text) {
  std::string result = replace_all(printable(text), "&", "&amp;");
  return replace_all(replace_all(replace_all(result, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

std::string check_name_in(const std::string& name, const Check& check) {
  return check.metric.empty() ? name : name + " " + check.metric;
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

std::string test_output(const TestResult& result, const StepCommand& command_for) {
  std::string notes;
  for (const auto& [what, before, after] : result.loosenings) {
    const std::string change = before.empty() ? "" : fmt::format(", from {} to {}", before, after);
    notes += printable_lines(fmt::format("loosens the gate: {}{}", what, change), "  ");
  }
  for (const auto& note : texts_of(result.notes)) notes += printable_lines("note: " + note, "  ");
  std::string text = headline(result) + printable_lines(result.message, "  ");
  for (const auto& part : {case_table(result.cases), notes, advice(result, command_for)}) {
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
