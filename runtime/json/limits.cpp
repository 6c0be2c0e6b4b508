#include "json/limits.hpp"

#include "base/error.hpp"

namespace perfband {

std::string too_many_values() {
  return fmt::format("holds more than the limit of {} values; split it into several tests",
                     max_json_values);
}

std::string too_many_levels() {
  return fmt::format("nested deeper than the limit of {} levels", max_json_depth);
}

void check_json_limits(std::string_view text, const std::string& name, std::size_t first_line,
                       std::size_t counted_depth) {
  std::size_t line = first_line;
  std::size_t values = 1;
  std::size_t depth = 0;
  char last = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\n') ++line;
    if (letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t') continue;
    const bool closes = letter == ']' || letter == '}';
    const bool starts_value = !closes && (last == ',' || last == '[' || last == '{');
    if (starts_value && depth <= counted_depth && ++values > max_json_values) {
      throw Error("{}:{}: {}", name, line, too_many_values());
    }
    if ((letter == '[' || letter == '{') && ++depth > max_json_depth) {
      throw Error("{}:{}: {}", name, line, too_many_levels());
    }
    if (closes && depth > 0) --depth;
    if (letter == '"') at = end_of_string(text, at);
    last = letter;
  }
}

std::size_t end_of_string(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at;
}

}  // namespace perfband
