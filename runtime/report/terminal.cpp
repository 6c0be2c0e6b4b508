#include "report/terminal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace perfband {
namespace {

std::size_t letters_in(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::count_if(utf8.begin(), utf8.end(), [](char byte) { return (byte & 0xC0) != 0x80; }));
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < 0x20 || code == 0x7f) {
      result += letter == '\n' ? "\\n" : fmt::format("\\x{:02x}", code);
    } else {
      result += letter;
    }
  }
  if (starts_with(trim(result), "::")) result.insert(result.find(':'), "\\");
  if (result.find_first_of("<#") == std::string::npos) return result;
  for (const std::string_view marker : {"<CTest", "<Dart", "##["}) {
    result = replace_all(result, marker, fmt::format("{}\\{}", marker[0], marker.substr(1)));
  }
  return result;
}

std::string printable_lines(std::string_view text, std::string_view indent) {
  std::string result;
  for (const auto& line : split_lines(text)) result.append(indent).append(printable(line)) += '\n';
  return result;
}

std::string aligned_table(std::vector<TableRow> rows, std::string_view alignment) {
  // One very long name must not push every other row off the screen.
  constexpr std::size_t widest_column = 72;
  std::vector<std::size_t> widths(alignment.size());
  for (TableRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths.at(column) =
          std::min(std::max(widths[column], letters_in(row[column])), widest_column);
    }
  }
  std::string text;
  // Room that stays unused costs nothing, whereas growing holds a large table twice.
  text.reserve(2 * rows.size() * std::accumulate(widths.begin(), widths.end(), 2 * widths.size()));
  for (const TableRow& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t gap = widths[column] - std::min(widths[column], letters_in(row[column]));
      const std::size_t before = alignment[column] == 'r' ? gap : 0;
      text.append(2 + before, ' ').append(row[column]).append(gap - before, ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace perfband
