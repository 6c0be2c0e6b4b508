#include "report/case_listing.hpp"

#include <algorithm>
#include <array>

#include "base/quantity.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "json/document.hpp"
#include "model/kernel_metric.hpp"
#include "report/terminal.hpp"

namespace perfband {
namespace {

using ListingCells = std::vector<std::pair<std::string, std::string>>;

std::string_view status_name(Status status) {
  constexpr std::array<std::string_view, 3> names{"ok", "error", "skipped"};
  return names.at(static_cast<std::size_t>(status));
}

// Half the interquartile range, over the median.
std::string relative_spread(const Case& item) {
  if (item.samples.size() < 2 || item.median.value_or(0) == 0) return "";
  const double range = quantile(item.samples, 0.75) - quantile(item.samples, 0.25);
  return fmt::format("{:.2f}%", 100 * range / 2 / item.median.value_or(1));
}

ListingCells plain_cells(const Case& item) {
  ListingCells cells{{"case", item.name}};
  if (item.median) {
    const std::string statistic = fact(item.method, "statistic");
    cells.emplace_back(statistic.empty() ? "value" : statistic,
                       format_quantity(*item.median, item.unit));
    cells.emplace_back("samples", std::to_string(item.sample_count));
    cells.emplace_back("spread", relative_spread(item));
  }
  for (const std::string_view name : kernel_metric::all) {
    const auto found = item.metrics.find(std::string(name));
    if (found != item.metrics.end()) cells.emplace_back(name, format_number(found->second));
  }
  for (const auto& [name, value] : item.metrics) {
    if (std::count(std::begin(kernel_metric::all), std::end(kernel_metric::all), name) != 0)
      continue;
    const bool in_seconds =
        name == "cpu_time" || name == "elapsed" || name == "time_user" || name == "time_system";
    cells.emplace_back(name, format_quantity(value, in_seconds ? "s" : ""));
  }
  return cells;
}

// Columns stand in the order in which they first hold something. A heading may occur twice.
class ListingTable {
 public:
  void add(const ListingCells& cells, Status status) {
    // Past this, a file of ever new counters would take rows times columns of memory.
    constexpr std::size_t most_columns = 40;
    TableRow& row = rows_.emplace_back();
    statuses_.push_back(status);
    row.reserve(columns_.size());
    std::map<std::string_view, int> uses;
    for (const auto& [heading, text] : cells) {
      const std::pair key{heading, uses[heading]++};
      if (text.empty()) continue;
      const auto column = static_cast<std::size_t>(
          std::find(columns_.begin(), columns_.end(), key) - columns_.begin());
      if (column == most_columns) {
        is_cut_ = true;
        continue;
      }
      if (column == columns_.size()) columns_.push_back(key);
      row.resize(std::max(row.size(), column + 1));
      row[column] = text;
    }
  }

  std::string text() && {
    TableRow headings;
    std::string alignment;
    for (const auto& column : columns_) {
      headings.push_back(column.first);
      alignment += column.first == "case" ? 'l' : 'r';
    }
    const auto is_ok = [](Status status) { return status == Status::ok; };
    if (!std::all_of(statuses_.begin(), statuses_.end(), is_ok)) {
      headings.emplace_back("status");
      alignment += 'l';
      for (std::size_t index = 0; index < rows_.size(); ++index) {
        rows_[index].resize(columns_.size());
        rows_[index].emplace_back(status_name(statuses_[index]));
      }
    }
    rows_.insert(rows_.begin(), headings);
    return aligned_table(std::move(rows_), alignment) +
           (is_cut_ ? "  (more columns with --json)\n" : "");
  }

 private:
  std::vector<std::pair<std::string, int>> columns_;
  std::vector<TableRow> rows_;
  std::vector<Status> statuses_;
  bool is_cut_ = false;
};

std::string listing_notes(const Case& item) {
  std::string notes;
  if (item.status != Status::ok) {
    notes += printable_lines(fmt::format("{}: {}{}{}", item.name, status_name(item.status),
                                         item.message.empty() ? "" : ": ", item.message),
                             "  ");
  }
  if (!item.disturbance.empty())
    notes += printable_lines(item.name + ": " + item.disturbance, "  ");
  for (const auto& note : item.notes) notes += printable_lines(item.name + ": " + note, "  ");
  return notes;
}

}  // namespace

ListedCases listed_cases(const Measurement& measurement) {
  return {measurement, measurement.cases.size(),
          [&measurement](std::size_t index) { return measurement.cases[index]; }};
}

std::string case_listing(const ListedCases& cases) {
  bool by_benchmark = false;
  std::string notes;
  for (std::size_t index = 0; index < cases.size; ++index) {
    const Case item = cases.at(index);
    by_benchmark |= !item.columns.empty() && !item.selector.empty();
    notes += listing_notes(item);
  }
  for (const auto& note : cases.heading.notes) notes += printable_lines("note: " + note, "  ");
  std::string text;
  for (std::size_t index = 0; index < cases.size;) {
    const std::string benchmark = cases.at(index).selector;
    ListingTable table;
    for (; index < cases.size; ++index) {
      const Case item = cases.at(index);
      if (by_benchmark && item.selector != benchmark) break;
      table.add(by_benchmark ? item.columns : plain_cells(item), item.status);
    }
    text += "\n" + (by_benchmark ? printable(benchmark) + "\n" : "");
    text = std::move(text) + std::move(table).text();
  }
  if (!notes.empty()) text += "\n" + notes;
  return text;
}

std::string case_listing_json(const ListedCases& cases, std::string_view format) {
  std::string text =
      fmt::format(R"({{"schema": 1, "format": "{}", "context": {}, "notes": {}, "cases": [)",
                  format, to_text(cases.heading.context), to_text(cases.heading.notes));
  for (std::size_t index = 0; index < cases.size; ++index) {
    const Case item = cases.at(index);
    Json entry{{"name", item.name},
               {"status", status_name(item.status)},
               {"median", item.median ? Json(*item.median) : Json()},
               {"unit", item.unit},
               {"samples", item.sample_count},
               {"metrics", item.metrics},
               {"measured_with", item.method},
               {"notes", item.notes}};
    if (item.status != Status::ok) entry["message"] = item.message;
    if (item.better) entry["better"] = name_of(*item.better);
    if (item.clock_hz) entry["clock_hz"] = *item.clock_hz;
    text += (index == 0 ? "\n  " : ",\n  ") + to_text(entry);
  }
  text += "\n]}\n";
  return text;
}

}  // namespace perfband
