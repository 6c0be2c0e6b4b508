#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/drawings.hpp"
#include "report/families.hpp"
#include "report/figures.hpp"
#include "report/headline.hpp"
#include "report/sections.hpp"

namespace perfband {
namespace {

// A cell's drawing gets its baseline and band from its background, to keep large reports small.
constexpr const char* page_start = R"html(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --good: #1a7f37; --bad: #cf222e; --doubt: #9a6700;
  --gain: #0969da; --dim: #59636e; --rule: #8884; }
@media (prefers-color-scheme: dark) {
  :root { --good: #3fb950; --bad: #ff7b72; --doubt: #d29922; --gain: #58a6ff; --dim: #9198a1; } }
body { font: 14px/1.45 system-ui, sans-serif; max-width: 96em; margin: 2em auto; padding: 0 1.5em; }
h1 { font-size: 1.4em; border-left: 6px solid; padding-left: .6em; }
h2 { font-size: 1.15em; margin: 1.6em 0 .4em; }
p { color: var(--dim); overflow-wrap: anywhere; }
summary { cursor: pointer; padding: .3em 0; }
.scroll { overflow-x: auto; margin-bottom: .8em; }
table { border-collapse: collapse; }
th, td { padding: .25em .7em; border-bottom: 1px solid var(--rule); text-align: left;
  white-space: nowrap; }
th { color: var(--dim); font-weight: 500; }
td.name, code { font-family: ui-monospace, monospace; font-size: .92em; }
td > div { max-width: 44em; overflow-wrap: anywhere; white-space: pre-wrap; }
td.name > div { min-width: 7em; }
td.prose > div { min-width: 10em; max-width: 80em; }
td.figure > div { width: max-content; max-width: 14em; margin-left: auto; }
td:last-child { white-space: normal; }
tr:has(+ .notes) td { border-bottom: none; }
.notes td { padding-top: 0; color: var(--dim); }
th.figure { text-align: right; }
.pass, .passed { color: var(--good); }
.improved { color: var(--gain); }
.skipped { color: var(--dim); }
.drifted, .unsteady, .incomplete { color: var(--doubt); }
.regressed, .error, .new, .missing, .failed { color: var(--bad); }
svg { display: block; fill: currentColor; stroke: currentColor; }
td svg { width: 200px; height: 18px;
  background: linear-gradient(var(--dim) 0 0) 50% / 1px 100% no-repeat,
    linear-gradient(#3fb95044 0 0) 50% / 60px 100% no-repeat,
    linear-gradient(var(--rule) 0 0) 50% / 100% 1px no-repeat; }
@media (max-width: 1100px) { body { font-size: 13px; padding: 0 .8em; }
  th, td { padding-inline: .4em; } td svg { zoom: .6; } }
figure { display: inline-block; width: 360px; margin: .6em 1.5em .6em 0; vertical-align: bottom; }
figcaption { overflow-wrap: anywhere; }
text { font-size: 11px; fill: var(--dim); stroke: none; }
.baseline { fill: none; stroke: var(--dim); }
.grid { stroke: var(--rule); }
.band { fill: #3fb95044; stroke: none; }
</style>
)html";

constexpr const char* drawing_legend =
    "<p>In each drawing the line is the baseline, the green strip is the band, the dot is the "
    "measurement and the bar is its interval. Right is worse. Outside the band the scale is "
    "logarithmic, and ends at 16 times the band. A plot shows cases that differ in one number: "
    "their figures above, and below them the same drawings, turned so that up is worse.</p>\n";

const char* class_of(Style style) {
  return style == Style::name ? "name" : style == Style::figure ? "figure" : "prose";
}

std::string html_cell(const Column& column, const std::string& text) {
  if (column.heading == "verdict") return fmt::format("<td class={0}>{0}", text);
  if (text.empty() || column.style == Style::word) return "<td>" + html_text(text);
  return fmt::format("<td class={}><div>{}</div>", class_of(column.style), html_text(text));
}

// Under a test's own heading, its name and profile would only repeat.
void add_html_table(const Section& section, std::size_t first, std::size_t end, bool within_test,
                    std::string& page) {
  const auto& columns = section.columns;
  const auto is_shown = [&](const Column& column) {
    if (column.heading == "notes") return false;
    return !within_test || (column.heading != "test" && column.heading != "profile");
  };
  page += "<div class=scroll><table>\n<tr>";
  for (const Column& column : columns) {
    if (!is_shown(column)) continue;
    if (column.heading == "band") page += "<th>better \u2190 \u2192 worse";
    page += fmt::format("<th class={}>{}", class_of(column.style), column.heading);
  }
  for (std::size_t index = first; index < end; ++index) {
    const TableRow cells = section.row(index);
    page += "\n<tr>";
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (columns[at].heading == "band") {
        const Check* check = section.case_row(index).check;
        page += "<td>" + (check != nullptr ? band_drawing(*check) : "");
      }
      if (is_shown(columns[at])) page += html_cell(columns[at], cells[at]);
    }
    // In a column of their own, notes would push the table past the edge of the screen.
    if (columns.back().heading == "notes" && !cells.back().empty()) {
      page += fmt::format("<tr class=notes><td><td class=prose colspan={}><div>{}</div>",
                          std::count_if(columns.begin(), columns.end(), is_shown),
                          html_text(cells.back()));
    }
  }
  page += "\n</table></div>\n";
}

void add_html_paragraph(const std::string& text, std::string& page) {
  if (!text.empty()) page += "<p>" + html_text(text) + "</p>\n";
}

// A browser takes a second to lay out a thousand rows, and they would bury the next section.
void add_html_section(const Section& section, std::string& page) {
  const std::size_t shown = std::min<std::size_t>(section.size, 100);
  page += fmt::format("<h2>{} ({})</h2>\n", section.title, section.size);
  add_html_table(section, 0, shown, false, page);
  if (shown < section.size && section.case_row) {
    add_html_paragraph(fmt::format("And {} more, under their tests.", section.size - shown), page);
  } else if (shown < section.size) {
    page += fmt::format("<details><summary>And {} more</summary>\n", section.size - shown);
    add_html_table(section, shown, section.size, false, page);
    page += "</details>\n";
  }
  add_html_paragraph(replace_all(section.advice, "`", ""), page);
}

void add_html_plots(const TestResult& result, std::string& page) {
  constexpr std::size_t most_plots = 24;
  const std::vector<CaseFamily> families = families_of(result.cases);
  for (std::size_t index = 0; index < std::min(families.size(), most_plots); ++index) {
    page += family_plot(families[index]) + "\n";
  }
  if (families.size() <= most_plots) return;
  add_html_paragraph(
      fmt::format("These are the worst {} of {} plots.", most_plots, families.size()), page);
}

void add_html_test(const TestResult& result, bool is_open, std::string& page) {
  page +=
      fmt::format("<details{0}><summary><b class={1}>{1}</b> <code>{2}</code>{3}{4}</summary>\n",
                  is_open ? " open" : "", name_of(result.verdict), html_text(result.test),
                  result.profile.empty() ? "" : " on " + html_text(result.profile),
                  result.cases.empty() ? "" : ": " + tally(result.cases));
  add_html_paragraph(result.message, page);
  for (const auto& note : texts_of(result.notes)) add_html_paragraph(note, page);
  add_html_plots(result, page);
  const Section cases = section_of_test(result);
  if (cases.size > 0) add_html_table(cases, 0, cases.size, true, page);
  page += "</details>\n";
}

}  // namespace

std::string html_report(const Review& review) {
  std::string page = page_start;
  page += fmt::format("<title>perfband: {0}</title>\n<h1 class={0}>{1}</h1>\n",
                      name_of(review.outcome), verdict_line(review));
  if (review.diff) {
    add_html_paragraph(fmt::format("Baselines against {} (merge base {}): {}.", review.diff->base,
                                   review.diff->merge_base.substr(0, 8), diff_line(*review.diff)),
                       page);
  }
  add_html_paragraph(review.diff_failure, page);
  for (const auto& note : review.notes) add_html_paragraph(note, page);
  if (!review.results.empty()) page += drawing_legend;
  for (const Section& section : sections_of(review)) {
    if (section.topic < Section::Topic::tests) add_html_section(section, page);
  }
  std::size_t cases = 0;
  for (const TestResult& result : review.results) cases += result.cases.size();
  if (!review.results.empty()) page += fmt::format("<h2>Tests ({})</h2>\n", review.results.size());
  for (const TestResult& result : review.results) add_html_test(result, cases <= 200, page);
  return page + "</html>\n";
}

}  // namespace perfband
