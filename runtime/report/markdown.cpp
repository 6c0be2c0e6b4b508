#include "report/markdown.hpp"

#include <algorithm>
#include <cctype>
#include <limits>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "json/document.hpp"
#include "report/headline.hpp"
#include "report/sections.hpp"

namespace perfband {
namespace {

constexpr std::size_t smallest_markdown_limit = 10'000;

// One huge name must not use up a whole comment.
std::string shortened(const std::string& text, std::size_t most) {
  const std::string cut = text.size() <= most ? text
                                              : text.substr(0, most * 2 / 3) + " ... " +
                                                    text.substr(text.size() - most / 3);
  // Through JSON, which replaces what the cut, or a corrupt file, left of a UTF-8 letter.
  return Json::parse(to_text(cut));
}

// Nothing in a code span is markup, a link or a mention.
std::string code_span(const std::string& text) {
  if (trim(text).empty()) return "";
  std::string fence = "`";
  while (contains(text, fence)) fence += '`';
  const std::string pad = fence.size() > 1 ? " " : "";
  return fence + pad + replace_all(text, "|", "\\|") + pad + fence;
}

bool is_plain_word(std::string_view word) {
  const auto last = word.find_last_not_of(".,:;)");
  for (std::size_t at = 0; last != std::string_view::npos && at <= last; ++at) {
    const auto letter = static_cast<unsigned char>(word[at]);
    // A point elsewhere than in a number could make a host name, which becomes a link.
    const bool is_decimal_point =
        letter == '.' && at > 0 && std::isdigit(static_cast<unsigned char>(word[at - 1])) != 0;
    if (std::isalnum(letter) == 0 && !is_decimal_point &&
        !contains("%+-/=,'()", word.substr(at, 1))) {
      return false;
    }
  }
  return true;
}

std::string plain_or_code(const std::string& word) {
  return is_plain_word(word) ? word : code_span(word);
}

// Sentences that may quote the user: each word that could be markup becomes code.
std::string markdown_prose(const std::string& text) {
  const std::string line = printable(replace_all(shortened(text, 400), "\n", " "));
  std::vector<std::string> words;
  for (std::string_view rest = line; !rest.empty();) {
    std::size_t end = std::min(rest.find(' '), rest.size());
    // Messages quote a command between backticks.
    const std::size_t close = rest[0] == '`' ? rest.find('`', 1) : std::string_view::npos;
    const std::size_t quote_end = std::min(rest.find(' ', close), rest.size());
    const bool is_quote = close != std::string_view::npos && close > end &&
                          rest.find_first_not_of(".,;", close + 1) >= quote_end;
    if (is_quote) end = quote_end;
    const std::string word(rest.substr(0, end));
    words.push_back(is_quote ? code_span(word.substr(1, close - 1)) + word.substr(close + 1)
                             : plain_or_code(word));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return join(words, " ");
}

std::string markdown_name(const std::string& text) {
  return code_span(printable(shortened(text, 300)));
}

// A comment is narrow, so these go below the case's name and leave the figures in sight.
bool goes_below_case(const Section& section, const Column& column) {
  const auto is_case = [](const Column& other) { return other.heading == "case"; };
  return (column.heading == "test" || column.heading == "profile" || column.heading == "notes") &&
         std::any_of(section.columns.begin(), section.columns.end(), is_case);
}

std::string case_cell(std::map<std::string, std::string> cells) {
  const std::string& test = cells["test"];
  const std::string& profile = cells["profile"];
  std::string place = test + (test.empty() || profile.empty() ? "" : " on ") + profile;
  if (cells["case"].empty()) return place;
  return cells["case"] + "<br>in " + place + (cells["notes"].empty() ? "" : "<br>") +
         cells["notes"];
}

std::string markdown_row(const Section& section, std::size_t index) {
  const TableRow texts = section.row(index);
  std::map<std::string, std::string> cells;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    const Column& column = section.columns[at];
    cells[column.heading] =
        column.style == Style::name ? markdown_name(texts[at]) : markdown_prose(texts[at]);
  }
  std::string row = "|";
  for (const Column& column : section.columns) {
    if (goes_below_case(section, column)) continue;
    row += " " + (column.heading == "case" ? case_cell(cells) : cells[column.heading]) + " |";
  }
  return row + "\n";
}

std::string markdown_table_head(const Section& section) {
  std::string headings = "|";
  std::string rules = "|";
  for (const Column& column : section.columns) {
    if (goes_below_case(section, column)) continue;
    headings += " " + column.heading + " |";
    rules += column.style == Style::figure ? "--:|" : "---|";
  }
  return headings + "\n" + rules + "\n";
}

struct FittedSection {
  const Section* section;
  std::string rows{};
  std::size_t shown = 0;

  // Takes further rows, up to `most` in all, while they fit in `room`.
  void fill(std::size_t most, std::size_t& room) {
    for (; shown < std::min(most, section->size); ++shown) {
      const std::string row = markdown_row(*section, shown);
      if (row.size() > room) return;
      room -= row.size();
      rows += row;
    }
  }

  [[nodiscard]] std::string text() const {
    const std::string title = fmt::format("{} ({})", section->title, section->size);
    const std::string body = (shown == 0 ? "" : markdown_table_head(*section) + rows + "\n") +
                             (section->advice.empty() ? "" : section->advice + "\n\n");
    if (!section->is_folded()) return "#### " + title + "\n\n" + body;
    if (shown == 0) return "";
    return "<details><summary>" + title + "</summary>\n\n" + body + "</details>\n\n";
  }
};

std::string omissions(const std::vector<FittedSection>& fitted) {
  std::vector<std::string> parts;
  for (const auto& [section, rows, shown] : fitted) {
    if (shown == section->size) continue;
    parts.push_back(fmt::format("{} of {} in \"{}\"", section->size - shown,
                                count_of(section->size, "row"), section->title));
  }
  if (parts.empty()) return "";
  return "Dropped to fit the size limit: " + join(parts, "; ") +
         ". With `--limit none`, or as HTML, nothing is left out.\n";
}

std::string fit_sections(const std::string& head, const std::vector<Section>& sections,
                         std::size_t limit) {
  // Allows for a section's title, column headings and advice, and its mention among omissions.
  constexpr std::size_t frame_bytes = 300;
  std::size_t used = head.size() + frame_bytes;
  std::vector<FittedSection> fitted;
  for (const Section& section : sections) {
    fitted.push_back({&section});
    used += frame_bytes + section.advice.size();
  }
  std::size_t room = limit - std::min(limit, used);
  // A flood of failures must not hide that the same change loosens the gate, nor the reverse.
  for (std::size_t most = 1; most <= 20; ++most) {
    for (FittedSection& part : fitted) {
      if (part.section->topic <= Section::Topic::loosening) part.fill(most, room);
    }
  }
  for (FittedSection& part : fitted) {
    part.fill(part.section->size, room);
    if (part.shown < part.section->size) break;
  }
  std::string text = head;
  for (const FittedSection& part : fitted) text += part.text();
  return text + omissions(fitted);
}

std::string diff_sentence(const BaselineDiff& diff) {
  return fmt::format("Baselines against {} (merge base {}): {}", markdown_name(diff.base),
                     diff.merge_base.substr(0, 8), diff_line(diff));
}

}  // namespace

std::size_t parse_markdown_limit(const std::string& text) {
  // GitHub's limits are 65,536 characters and 1 MiB; the rest is for what a workflow adds.
  if (text == "comment") return 64'000;
  if (text == "summary") return 1'000'000;
  if (text == "none") return std::numeric_limits<std::size_t>::max();
  const auto bytes = parse_number(text);
  if (bytes && *bytes >= smallest_markdown_limit && *bytes < 1e15) {
    return static_cast<std::size_t>(*bytes);
  }
  throw Error("--limit '{}' is not comment, summary, none, or a number of bytes from {}", text,
              smallest_markdown_limit);
}

std::string markdown_report(const Review& review, std::size_t limit) {
  const char* sign = review.outcome == Outcome::passed   ? "\u2705"
                     : review.outcome == Outcome::failed ? "\u274c"
                                                         : "\u26a0\ufe0f";
  std::string head = fmt::format("### {} {}\n\n", sign, verdict_line(review));
  if (review.diff) head += diff_sentence(*review.diff) + ".\n\n";
  if (!review.diff_failure.empty()) {
    head += "**There is no baseline diff:** " + markdown_prose(review.diff_failure) + "\n\n";
  }
  for (const auto& note : review.notes) head += "Note: " + markdown_prose(note) + "\n\n";
  return fit_sections(head, sections_of(review), limit);
}

std::string markdown_diff(const BaselineDiff& diff, std::size_t limit) {
  return fit_sections("### " + diff_sentence(diff) + "\n\n", sections_of(diff), limit);
}

}  // namespace perfband
