#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/review.hpp"
#include "report/terminal.hpp"

namespace perfband {

/// One line of a table of cases.
struct CaseRow {
  const TestResult* result;
  const CaseResult* item;
  const Check* check;  ///< Null for a case with no figures.
  bool is_first;       ///< Of its case; that row carries the notes.

  [[nodiscard]] Verdict verdict() const {
    return check != nullptr ? check->verdict : item->verdict;
  }
};

/// How a column's cells are set. All of them are plain text, which each format must escape.
enum class Style { word, name, figure, prose };

struct Column {
  std::string heading;
  Style style;
};

/// One table of a report. Rows are made on demand, since a limit may leave most of them out.
struct Section {
  /// From most to least important.
  enum class Topic { findings, failures, loosening, warnings, changes, tests, passes };

  Topic topic;
  std::string title;
  std::vector<Column> columns{};
  std::size_t size = 0;
  std::function<TableRow(std::size_t)> row{};
  std::function<CaseRow(std::size_t)> case_row{};  ///< Only in tables of cases.
  std::string advice{};                            ///< Our own words; may hold `code`.

  [[nodiscard]] bool is_folded() const { return topic >= Topic::changes; }
};

/// The sections that have rows, most important first. They point into their argument.
std::vector<Section> sections_of(const Review& review);
std::vector<Section> sections_of(const BaselineDiff& diff);

/// All the cases of one test, worst first.
Section section_of_test(const TestResult& result);

/// The case's name, with the metric that the row shows.
std::string figure_name(const CaseRow& row);

}  // namespace perfband
