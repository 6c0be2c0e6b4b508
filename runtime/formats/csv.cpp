#include "formats/csv.hpp"

#include <algorithm>
#include <limits>  // Older releases of csv.h need it first.

#define CSV_IO_NO_THREAD
#pragma GCC diagnostic push
#ifndef __clang__
// GCC reports this after inlining, even in a system header.
#pragma GCC diagnostic ignored "-Wstringop-truncation"
#endif
#include <csv.h>
#pragma GCC diagnostic pop

#include "base/error.hpp"
#include "base/text.hpp"

namespace perfband {
namespace {

constexpr std::size_t max_csv_cells = 500'000;
constexpr std::size_t max_csv_line_bytes = 65536;

// The library's own reader needs the number of columns at compile time.
template <char Separator>
std::vector<std::string> split_cells(std::string line) {
  using Quoting = io::double_quote_escape<Separator, '"'>;
  std::vector<std::string> cells;
  for (char* next = line.data(); next != nullptr;) {
    char* begin = next;
    char* end = begin + (Quoting::find_next_column_end(begin) - begin);
    next = *end == '\0' ? nullptr : end + 1;
    io::trim_chars<' '>::trim(begin, end);
    Quoting::unescape(begin, end);
    cells.emplace_back(trim(std::string_view(begin, static_cast<std::size_t>(end - begin))));
  }
  return cells;
}

std::vector<std::string> cells_of(const std::string& line, char separator) {
  if (separator == '\t') return split_cells<'\t'>(line);
  return separator == ';' ? split_cells<';'>(line) : split_cells<','>(line);
}

// Where commas are no separators they may be decimal marks, so they come last.
char separator_of(const std::string& header) {
  for (const char separator : {'\t', ';'}) {
    if (cells_of(header, separator).size() > 1) return separator;
  }
  return ',';
}

bool is_filler(std::string_view line) {
  return line.find_first_not_of(",;\t\" ") == std::string_view::npos || starts_with(line, "sep=") ||
         starts_with(line, "\"sep=");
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
  io::LineReader lines(name, text.data(), text.data() + text.size());
  const auto refuse = [&](const std::string& problem) {
    return Error("{}:{}: {}", name, lines.get_file_line(), problem);
  };
  const std::string too_long =
      fmt::format("is past the limit of {} bytes a line", max_csv_line_bytes);
  try {
    while (const char* next = lines.next_line()) {
      const std::string line = next;
      if (is_filler(line)) continue;
      if (line.size() > max_csv_line_bytes) throw refuse(too_long);
      if (table.rows.empty()) table.separator = separator_of(line);
      table.rows.push_back({lines.get_file_line(), cells_of(line, table.separator)});
      cells += table.rows.back().cells.size();
      if (cells > max_csv_cells) {
        throw refuse(fmt::format("is past the limit of {} cells; split it into several tests",
                                 max_csv_cells));
      }
    }
  } catch (const io::error::escaped_string_not_closed&) {
    throw refuse("has a quote that its line does not close");
  } catch (const io::error::line_length_limit_exceeded&) {
    throw refuse(too_long);
  }
  if (table.rows.empty()) throw Error("{}:1: is empty", name);
  fit_to_header(table, name);
  return table;
}

}  // namespace perfband
