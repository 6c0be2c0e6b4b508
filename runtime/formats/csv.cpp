#include "formats/csv.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace perfband {
namespace {

constexpr std::size_t max_csv_cells = 500'000;
constexpr std::size_t max_csv_line_bytes = 65536;

// Nothing if a quote is left open. Common libraries need the number of columns beforehand.
std::optional<std::vector<std::string>> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  bool is_quoted = false;
  for (std::size_t start = 0, end = 0; end <= line.size(); ++end) {
    if (end < line.size() && line[end] == '"') is_quoted = !is_quoted;
    if (end < line.size() && (is_quoted || line[end] != separator)) continue;
    const std::string_view cell = trim(line.substr(start, end - start));
    const bool has_quotes = cell.size() >= 2 && cell.front() == '"' && cell.back() == '"';
    cells.push_back(has_quotes ? replace_all(trim(cell.substr(1, cell.size() - 2)), "\"\"", "\"")
                               : std::string(cell));
    start = end + 1;
  }
  return is_quoted ? std::nullopt : std::optional(std::move(cells));
}

// Where commas are no separators they may be decimal marks, so they come last.
char separator_of(std::string_view header) {
  for (const char separator : {'\t', ';'}) {
    if (const auto cells = cells_of(header, separator); cells && cells->size() > 1)
      return separator;
  }
  return ',';
}

bool is_filler(std::string_view line) {
  return line.find_first_not_of(",;\t\r\" ") == std::string_view::npos ||
         starts_with(line, "sep=") || starts_with(line, "\"sep=");
}

void fit_to_header(CsvTable& table, const std::string& name) {
  auto& header = table.rows.front().cells;
  while (!header.empty() && header.back().empty()) header.pop_back();
  for (CsvRow& row : table.rows) {
    while (row.cells.size() > header.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() == header.size()) continue;
    throw Error("{}:{}: has {}, but the header has {}; {}", name, row.line,
                count_of(row.cells.size(), "cell"), header.size(),
                row.cells.size() < header.size() ? "the file is unfinished, or holds other output"
                                                 : "quote a cell that holds the separator");
  }
}

}  // namespace

CsvTable parse_csv(std::string_view text, const std::string& name) {
  if (contains(text, std::string_view("\0", 1))) {
    throw Error("{}:1: is not UTF-8 text; save it as CSV in UTF-8", name);
  }
  std::string with_newlines;
  if (!contains(text, "\n")) text = with_newlines = replace_all(text, "\r", "\n");
  CsvTable table;
  std::size_t cells = 0;
  if (starts_with(text, byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  for (unsigned number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (is_filler(line)) continue;
    if (line.size() > max_csv_line_bytes) {
      throw Error("{}:{}: is past the limit of {} bytes a line", name, number, max_csv_line_bytes);
    }
    if (table.rows.empty()) table.separator = separator_of(line);
    auto row = cells_of(line, table.separator);
    if (!row) throw Error("{}:{}: has a quote that its line does not close", name, number);
    if ((cells += row->size()) > max_csv_cells) {
      throw Error("{}:{}: is past the limit of {} cells; split it into several tests", name, number,
                  max_csv_cells);
    }
    table.rows.push_back({number, *std::move(row)});
  }
  if (table.rows.empty()) throw Error("{}:1: is empty", name);
  fit_to_header(table, name);
  return table;
}

}  // namespace perfband
