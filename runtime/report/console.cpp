#include "report/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "model/reason.hpp"
#include "report/figures.hpp"
#include "report/headline.hpp"
#include "report/sections.hpp"

namespace perfband {
namespace {

// Leaves out the columns that are empty in every row.
std::string console_table(const Section& section) {
  std::vector<TableRow> cells(section.size);
  for (std::size_t index = 0; index < section.size; ++index) cells[index] = section.row(index);
  std::vector<TableRow> rows(cells.size() + 1);
  std::string alignment;
  for (std::size_t at = 0; at < section.columns.size(); ++at) {
    if (std::all_of(cells.begin(), cells.end(), [&](auto& row) { return row[at].empty(); })) {
      continue;
    }
    const Column& column = section.columns[at];
    alignment += column.style == Style::figure ? 'r' : 'l';
    rows[0].push_back(column.heading);
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::string& cell = cells[index][at];
      rows[index + 1].push_back(column.style == Style::prose ? replace_all(cell, "\n", " ") : cell);
    }
  }
  return aligned_table(rows, alignment);
}

TableRow summary_row(const Finding& finding) {
  return {std::string(name_of(finding.kind)), finding.test,
          finding.message.substr(0, finding.message.find('\n'))};
}

TableRow summary_row(const CaseRow& row) {
  std::string text = figure_name(row);
  const auto& notes = row.item->notes;
  const auto drift = std::find_if(notes.begin(), notes.end(), [](const Note& note) {
    return note.code == reason::Drifted::code;
  });
  if (row.verdict() == Verdict::drifted && drift != notes.end()) {
    text += ": " + drift->text;
  } else if (row.check != nullptr && change_of(*row.check)) {
    const CheckFigures figures = figures_of(*row.check);
    text += figures_give_change(*row.check)
                ? fmt::format(": {} to {} ({})", figures.before, figures.measured, figures.change)
                : ": " + figures.change;
  }
  const bool is_excused =
      fails(row.verdict(), false) && !fails(row.verdict(), row.result->advisory);
  return {std::string(name_of(row.verdict())), row.result->test,
          text + (is_excused ? ", advisory" : "")};
}

// ctest hides the output of a test that passes or is skipped. One command serves all such tests.
std::string hidden_advice(const Review& review, const StepCommand& command_for) {
  std::map<NextStep, const TestResult*> steps;
  for (const TestResult& result : review.results) {
    if (fails(result)) continue;
    for (const NextStep step : next_steps(result)) {
      if (pairs(step) || step == NextStep::record_compiler) steps.emplace(step, &result);
    }
  }
  std::string text;
  for (const auto& [step, result] : steps) text += advice_text(step, *result, command_for);
  return text;
}

// Real line breaks are gone after printable(), so only the escape character itself is left.
std::string workflow_command(const char* level, const std::string& title,
                             const std::string& message) {
  const auto escaped = [](const std::string& text) {
    return replace_all(printable(text), "%", "%25");
  };
  return fmt::format("::{} title={}::{}\n", level,
                     replace_all(replace_all(escaped(title), ":", "%3A"), ",", "%2C"),
                     escaped(message));
}

std::string annotation_of(const char* level, const Section& section, std::size_t index) {
  const TableRow cells = section.row(index);
  std::vector<std::string> parts;
  for (std::size_t at = 1; at < cells.size(); ++at) {
    if (cells[at].empty() || cells[at] == "-") continue;
    const Column& column = section.columns[at];
    parts.push_back(column.style == Style::prose ? cells[at] : column.heading + " " + cells[at]);
  }
  return workflow_command(level, "perfband: " + cells[0], join(parts, ", "));
}

std::string annotations_at(const char* level, const std::vector<const Section*>& sections) {
  // One of the ten is kept for the verdict, and one to tell of the rest.
  constexpr std::size_t most = 8;
  std::size_t total = 0;
  std::size_t shown = 0;
  std::string text;
  for (const Section* section : sections) {
    total += section->size;
    for (std::size_t index = 0; index < section->size && shown < most; ++index, ++shown) {
      text += annotation_of(level, *section, index);
    }
  }
  if (total == shown) return text;
  return text + workflow_command(level, "perfband",
                                 fmt::format("and {} more; see the report", total - shown));
}

TableRow history_row(const HistoryPoint& point, const HistoryPoint* previous) {
  Check check;
  check.unit = point.unit;
  check.measured = point.value;
  check.band = point.band.value_or(Band());
  if (previous != nullptr && previous->unit == point.unit) check.baseline = previous->value;
  const CheckFigures figures = figures_of(check);
  const bool is_renamed = previous != nullptr && previous->case_name != point.case_name;
  return {point.commit.substr(0, 8),
          point.date.substr(0, 10),
          point.value ? figures.measured : "deleted",
          figures.change,
          point.band ? figures.band : (point.value ? "not gated" : "-"),
          point.subject + (is_renamed ? " (was " + previous->case_name + ")" : "")};
}

}  // namespace

std::string terminal_report(const Review& review, bool whole) {
  std::string text = verdict_line(review) + "\n";
  for (const Section& section : sections_of(review)) {
    if (section.topic == Section::Topic::passes || (section.is_folded() && !whole)) break;
    text += fmt::format("\n{} ({})\n{}{}", section.title, section.size, console_table(section),
                        printable_lines(section.advice, ""));
  }
  if (!review.diff_failure.empty()) {
    text += "\n" + printable_lines("There is no baseline diff: " + review.diff_failure, "");
  }
  for (const auto& note : review.notes) text += "\n" + printable_lines("note: " + note, "");
  return text;
}

std::string summary_report(const Review& review, const std::string& more,
                           const StepCommand& command_for) {
  constexpr std::size_t most_of_a_kind = 5;
  std::vector<TableRow> rows;
  std::size_t total = 0;
  for (const Section& section : sections_of(review)) {
    if (section.topic >= Section::Topic::tests) break;
    if (!section.case_row && section.topic != Section::Topic::findings) continue;
    total += section.size;
    for (std::size_t index = 0; index < std::min(most_of_a_kind, section.size); ++index) {
      rows.push_back(section.case_row ? summary_row(section.case_row(index))
                                      : summary_row(review.findings[index]));
    }
  }
  std::string text = verdict_line(review) + "\n";
  if (!rows.empty()) {
    text +=
        fmt::format("{}{}Details: {}\n", aligned_table(rows, "lll"),
                    total == rows.size() ? "" : fmt::format("And {} more. ", total - rows.size()),
                    printable(more));
  }
  return text + hidden_advice(review, command_for);
}

std::string annotations_report(const Review& review) {
  const auto sections = sections_of(review);
  std::vector<const Section*> errors;
  std::vector<const Section*> warnings;
  const bool failed = review.outcome == Outcome::failed;
  for (const Section& section : sections) {
    if (section.is_folded()) break;
    (failed && section.topic <= Section::Topic::failures ? errors : warnings).push_back(&section);
  }
  const char* level = failed ? "error" : review.outcome == Outcome::passed ? "notice" : "warning";
  return workflow_command(level, "perfband", verdict_line(review)) +
         annotations_at("error", errors) + annotations_at("warning", warnings);
}

std::string history_table(const History& history) {
  std::vector<std::string> parts;
  for (const FigureHistory& series : history.series) {
    std::vector<TableRow> rows{{"commit", "date", "baseline", "change", "band", "subject"}};
    const HistoryPoint* previous = nullptr;
    for (const HistoryPoint& point : series.points) {
      rows.push_back(history_row(point, previous));
      previous = &point;
    }
    const std::string figure =
        series.case_name + (series.metric.empty() ? "" : " ") + series.metric;
    parts.push_back(printable(fmt::format("{}: {} on {}", history.test, figure, series.profile)) +
                    "\n" + aligned_table(rows, "llrrll"));
  }
  for (const auto& note : history.notes) parts.push_back(printable_lines("note: " + note, ""));
  return join(parts, "\n");
}

std::string plan_text(const EditPlan& plan) {
  std::string text;
  for (const BaselineEdit& edit : plan.edits) {
    text += printable(edit.file.string()) + "\n";
    for (const auto& change : edit.changes) text += "  " + printable(change) + "\n";
  }
  for (const auto& note : plan.notes) text += printable_lines("note: " + note, "");
  for (const auto& line : plan.undecided) text += printable_lines("left as it is: " + line, "");
  for (const auto& refusal : plan.refusals) text += printable_lines("not recorded: " + refusal, "");
  return text;
}

}  // namespace perfband
